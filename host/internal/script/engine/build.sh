#!/usr/bin/env bash
# Builds quickjs.wasm.gz and SHA256SUMS from QuickJS's source and the C files here. It needs Debian 12's
#
#   clang-19 lld-19 wasi-libc libclang-rt-19-dev-wasm32
#
# with which it gives the same bytes every time. QuickJS comes from Debian 13's source package, through
# this machine's mirror, unless QUICKJS_TARBALL names that file.
set -euo pipefail
export LC_ALL=C
cd "$(dirname "$0")"
here=$PWD
version=2025.04.26
checksum=ec81da5b3249ed648dbc7df4a1654988910e66a118d9b71cb63534216efcfbbe
work=$(git rev-parse --show-toplevel)/.cache/quickjs-$version
tarball=${QUICKJS_TARBALL:-$work/quickjs_$version.orig.tar.xz}

if ! command -v clang-19 >/dev/null; then
	echo "clang-19 is missing: apt-get install clang-19 lld-19 wasi-libc libclang-rt-19-dev-wasm32" >&2
	exit 1
fi
mkdir -p "$work/lists/partial" "$work/source"
cd "$work"
if [ ! -f "$tarball" ]; then
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >sources.list
	apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work")
	"${apt[@]}" update
	"${apt[@]}" source --download-only quickjs
fi
echo "$checksum  $tarball" | sha256sum --check --quiet
tar --extract --file "$tarball" --strip-components 1 --directory source
cd source
: >setjmp.h # It is included and not used, and wasi-libc has none.

# EMSCRIPTEN turns off threads and, unless it is asked for, the check of the stack.
flags=(--target=wasm32-wasi -O2 -mbulk-memory -mnontrapping-fptoint -I. -DNDEBUG)
for file in quickjs dtoa libregexp libunicode cutils; do
	[ $file.o -nt "$here/build.sh" ] ||
		clang-19 "${flags[@]}" -w -D_GNU_SOURCE -DEMSCRIPTEN -DCONFIG_STACK_CHECK "-DCONFIG_VERSION=\"$version\"" -include malloc.h -c $file.c
done
clang-19 "${flags[@]}" -Wall -Werror -Wno-unused-function -mexec-model=reactor -Wl,--stack-first,-z,stack-size=1048576,--strip-all \
	"$here"/*.c ./*.o -o quickjs.wasm

gzip -9 --no-name <quickjs.wasm >"$here/quickjs.wasm.gz"
{ sha256sum quickjs.wasm && cd "$here" && sha256sum -- *.c *.h; } >"$here/SHA256SUMS"
