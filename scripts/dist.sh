#!/usr/bin/env bash
# Builds static binaries into dist, with their checksums. Arguments such as linux/arm64 choose platforms.
set -euo pipefail
cd "$(dirname "$0")/.."
platforms=${*:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64}

rm -rf dist
for platform in $platforms; do
	system=${platform%/*} processor=${platform#*/}
	file=dist/kiln-$system-$processor$(GOOS=$system GOARCH=$processor go env GOEXE)
	echo "Building $file"
	# The version comes from the repository's tag or commit.
	CGO_ENABLED=0 GOOS=$system GOARCH=$processor go build -trimpath -buildvcs=auto -ldflags='-s -w' -o "$file" ./cmd/kiln
done
cp LICENSE dist
cd dist
shasum -a 256 kiln-* >SHA256SUMS
