# Programs that tests and the linter need, and that the machine lacks, go into .tools.
export PATH := $(PATH):$(subst $(eval) ,:,$(addprefix $(CURDIR)/.tools/,golangci-lint/bin wat2wasm/bin node/bin))

# With the same flags, the linter, the binary and the guests share what they compile.
export GOFLAGS := -trimpath $(shell go env GOFLAGS)

# The race detector needs a C compiler; Kiln itself does not. It leaves out code that only computes, which it slows tenfold.
# A package that compiles a copy of generic code from sync must stay in: the linker may pick that copy, and races are reported that are none.
COMPUTE = github.com/ncruces/go-sqlite3-wasm $(addprefix github.com/tetratelabs/wazero/internal/,leb128 wasm/binary engine/wazevo/ssa engine/wazevo/frontend engine/wazevo/backend)
RACE ?= $(if $(filter 1,$(shell go env CGO_ENABLED)),-race $(COMPUTE:%='-gcflags=%/...=-race=false -dwarf=false'))

.PHONY: build run test lint generate engine bench chaos soak fuzz fixtures dist clean

build:
	CGO_ENABLED=0 go build -o bin/kiln ./cmd/kiln

run: build
	@scripts/run.sh

# Compilers and linters spend less time with a larger heap. The tests run with Go's default, and the longest start first.
HEAP = 400
GO_TEST = GOGC=$(HEAP) go test -vet=off -exec 'env -u GOGC' -p 3 -timeout 25m

# These tests drive other processes, only compute, or use code that other tests run under the race detector.
UNRACED = $(addprefix ./internal/,chaos transfer models backup cron doctor) ./cmd/... ./examples/... ./abi/...

test:
	@scripts/tools.sh test
	CGO_ENABLED=0 $(GO_TEST) $(UNRACED)
	@echo go test $(if $(RACE),-race) on the other packages
	@$(GO_TEST) $(RACE) ./host $(filter-out $(shell go list $(UNRACED)),$(shell go list ./...))
	cd bench && CGO_ENABLED=0 go run . -quick
	@scripts/tools.sh report

lint: export CGO_ENABLED = 0
lint: export GOGC = $(HEAP)
lint:
	@scripts/tools.sh lint
	go vet ./...
	GOOS=wasip1 GOARCH=wasm go vet ./sdk/go/... ./examples/...
	golangci-lint run
	GOOS=wasip1 GOARCH=wasm golangci-lint run ./sdk/go/... ./examples/...
	cd bench && go vet ./... && golangci-lint run --config ../.golangci.yml
	npm ci --prefix sdk/js --ignore-scripts && npm ci --prefix examples/hono --ignore-scripts && npm --prefix sdk/js run -s check
	sdk/js/node_modules/.bin/tsc --project host/internal/console

engine:
	host/internal/script/engine/build.sh

generate:
	go generate ./...

bench:
	@scripts/tools.sh test
	@mkdir -p .cache
	cd bench && CGO_ENABLED=0 go run . $(if $(ONLY),-only $(ONLY)) -json ../.cache/bench.json

SEED ?= 1
SEEDS ?= 1

chaos:
	@scripts/tools.sh test
	cd internal/chaos && CGO_ENABLED=0 go test -timeout 0 -seed $(SEED) -seeds $(SEEDS) -faults 30 -batch 160 -apart

soak:
	@scripts/tools.sh test
	cd internal/chaos && CGO_ENABLED=0 go test -timeout 0 -run LevelOff -soak $(or $(TIME),20m)

fuzz:
	@scripts/fuzz.sh $(or $(TIME),1m) $(ONLY)

fixtures:
	@scripts/tools.sh test
	CI=true RELEASE=$(or $(RELEASE),$(error name the release: make fixtures RELEASE=2)) CGO_ENABLED=0 go test -count 1 -run 'TheScenarioPasses|PluginDeploysPasses|RecordARelease' ./host ./internal/transfer

dist:
	@scripts/dist.sh $(ONLY)

clean:
	rm -rf bin dist .cache
