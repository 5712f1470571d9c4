#!/usr/bin/env bash
# Installs Kiln in both ways that users do, and uses each binary in an empty folder away from the checkout.
# `go install` gets the checkout's last commit, through a file: URL.
set -euo pipefail
cd "$(dirname "$0")/.."
unset "${!KILN_@}"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

use() (
	kiln=$1
	cd "$(mktemp -d "$scratch/empty.XXXX")"
	"$kiln" version
	"$kiln" new hello --lang go >/dev/null
	"$kiln" serve --listen 127.0.0.1:0 --admin 127.0.0.1:0 --log-level warn &
	host=$!
	trap 'kill $host; wait $host' EXIT
	until "$kiln" plugin list >/dev/null 2>&1; do
		kill -0 $host
		sleep 0.1
	done
	url=$(GOPROXY=off "$kiln" deploy hello | awk '$1 == "http" { print $2 }')
	curl --silent --show-error --fail "$url" | grep 'Hello from hello'
	"$kiln" job enqueue hello world --wait --json | grep '"state":"succeeded"'
)

system=$(go env GOOS) processor=$(go env GOARCH)
scripts/dist.sh "$system/$processor"
(cd dist && shasum -a 256 --check SHA256SUMS)
cp "dist/kiln-$system-$processor" "$scratch/from-dist"
use "$scratch/from-dist"

module=$(go list -m)
GOBIN=$scratch GOPRIVATE=$module CGO_ENABLED=0 GIT_ALLOW_PROTOCOL=file \
	GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.file://$PWD.insteadOf" GIT_CONFIG_VALUE_0="https://$module" \
	go install -trimpath "$module/cmd/kiln@$(git rev-parse HEAD)"
use "$scratch/kiln"
