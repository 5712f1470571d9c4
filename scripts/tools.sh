#!/usr/bin/env bash
# Provides the programs that `make test` and `make lint` need. What the machine lacks goes into
# .tools, from conda-forge, npm or Debian, whichever is at hand. Nothing outside .tools changes.
#
#   tools.sh test     install what the tests need, as far as that is possible
#   tools.sh lint     install the linter
#   tools.sh report   name the suites that were skipped for want of a program
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/.."
tools=$PWD/.tools
PATH=$PATH:$tools/node/bin

# program | conda-forge package | Debian packages | npm package | the suites that need it
needs='
postgres|postgresql|postgresql||everything on PostgreSQL
pgbouncer|pgbouncer|pgbouncer||the pooler tests
minio|minio-server|||the tests of blobs on S3
valkey-server|valkey-server|valkey-server||the tests of streams on Valkey
kcat||kcat||the check of Kafka topics against kcat
promtool||prometheus||the checks of /metrics and of the alert rules
wat2wasm|wabt|wabt||the tests with handwritten modules
node|nodejs|||the tests that compare JavaScript with Node, or install from npm
jco|||@bytecodealliance/jco@1.42.0|the check of the WIT against jco
chromium||||the tests of the console
workerd|||workerd@1.20261211.1|the benchmarks beside workerd
wasm-cargo||||the tests of the Rust and C SDKs
'

have() {
	command -v "$1" >/dev/null && return
	for found in "$tools"/*/bin/"$1" "$tools"/*/node_modules/.bin/"$1" /usr/lib/postgresql/*/bin/"$1" /usr/sbin/"$1"; do
		[ -x "$found" ] && return
	done
	return 1
}

from_conda() {
	[ -n "$2" ] || return 1
	for conda in micromamba mamba conda; do
		if command -v $conda >/dev/null; then
			$conda create --yes --quiet --prefix "$tools/$1" --override-channels --channel conda-forge "$2"
			return
		fi
	done
	return 1
}

from_npm() {
	[ -n "$2" ] && command -v npm >/dev/null || return 1
	mkdir -p "$tools/$1"
	npm install --prefix "$tools/$1" --ignore-scripts --no-audit --no-fund "$2"
}

# open_debian fetches Debian's package lists into $root, which needs no privileges.
open_debian() {
	command -v apt-get >/dev/null || return 1
	root=$tools/$1/root
	mkdir -p "$root/lists/partial" "$root/archives/partial" "$tools/$1/bin"
	apt=(-o "Dir::State::Lists=$root/lists" -o "Dir::Cache=$root" -o Debug::NoLocking=1)
	apt-get -qq "${apt[@]}" update
}

# unpack puts packages and their missing dependencies under $root.
unpack() {
	apt-get -qq "${apt[@]}" install --yes --download-only --no-install-recommends "$@" || return 1
	for package in "$root"/archives/*.deb; do dpkg-deb -x "$package" "$root"; done
	rm -rf "$root/lists" "$root/archives" "$root"/*.bin
	libraries=$(printf '%s:' "$root"/usr/lib/*-linux-* "$root"/lib/*-linux-*)
}

# wrap writes the script $1, which runs the rest of its arguments with the libraries that were unpacked.
wrap() {
	printf '#!/bin/sh\nLD_LIBRARY_PATH="%s" exec %s"$@"\n' "${libraries%:}" "$(printf '"%s" ' "${@:2}")" >"$1"
	chmod +x "$1"
}

from_debian() (
	[ -n "$2" ] && open_debian "$1" && unpack "$2" || return 1
	for program in "$root"/usr/bin/"$1" "$root"/usr/sbin/"$1" "$root"/usr/lib/postgresql/*/bin/*; do
		[ ! -x "$program" ] || wrap "$tools/$1/bin/${program##*/}" "$program"
	done
)

# Debian's clang and rustc share one LLVM, and come with the libraries for every WebAssembly target that we
# support. They get names of their own, because a machine's usual compilers seldom have those libraries.
wasm_compilers() (
	[ "$1" = wasm-cargo ] && open_debian "$1" || return 1
	llvm=$(apt-cache "${apt[@]}" depends clang | sed -n 's/.*Depends: clang-//p')
	# The machine may have some of these, but a compiler finds its parts only beside itself.
	unpack --reinstall "clang-$llvm" "lld-$llvm" "libclang-common-$llvm-dev" "libclang-rt-$llvm-dev-wasm32" \
		wasi-libc rustc cargo libstd-rust-dev-wasm32 || return 1
	bin=$root/usr/lib/llvm-$llvm/bin
	wrap "$tools/$1/bin/wasm-clang" "$bin/clang" "--sysroot=$root/usr" "-B$root/usr/bin"
	wrap "$tools/$1/bin/wasm-rustc" "$root/usr/bin/rustc" "--sysroot=$root/usr" "-Clinker=$bin/lld" "-L$root/usr/lib/wasm32-wasi"
	wrap "$tools/$1/bin/wasm-cargo" env "RUSTC=$tools/$1/bin/wasm-rustc" "$root/usr/bin/cargo"
)

# Debian's /usr/bin/chromium is a script with absolute paths, and the browser lays out no text without a font.
browser() (
	[ "$1" = chromium ] && open_debian "$1" && unpack --reinstall chromium chromium-common fonts-dejavu-core || return 1
	printf '<fontconfig><dir>%s</dir><cachedir>%s</cachedir></fontconfig>\n' "$root/usr/share/fonts" "$root/font-cache" >"$root/fonts.conf"
	libraries+=$(printf '%s:' "$root"/usr/lib/*-linux-*/pulseaudio)
	wrap "$tools/$1/bin/chromium" env "FONTCONFIG_FILE=$root/fonts.conf" "$root/usr/lib/chromium/chromium"
)

install() {
	have "$1" && return
	echo "Installing $1 into .tools"
	mkdir -p "$tools"
	{ wasm_compilers "$1" || browser "$1" || from_conda "$1" "$2" || from_npm "$1" "$4" || from_debian "$1" "$3"; } </dev/null >"$tools/$1.log" 2>&1 && have "$1"
}

case ${1:-} in
lint)
	install node nodejs "" "" || { echo "tsc needs Node.js and npm; see .tools/node.log" >&2 && exit 1; }
	install golangci-lint golangci-lint=2.12.2 "" "" ||
		GOBIN=$tools/golangci-lint/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
	;;
test | report)
	while IFS='|' read -r program conda debian npm suites; do
		[ -n "$program" ] || continue
		if [ "$1" = test ] && install "$program" "$conda" "$debian" "$npm" || have "$program"; then
			continue
		fi
		echo "SKIPPED: $suites. $program is not installed, and could not be; see .tools/$program.log" >&2
		[ "${CI:-}" != true ] || exit 1
	done <<<"$needs"
	;;
*)
	echo "usage: $0 test|lint|report" >&2
	exit 2
	;;
esac
