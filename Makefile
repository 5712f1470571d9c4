# Programs that tests and the linter need, and that the machine lacks, go into .tools.
export PATH := $(PATH):$(subst $(eval) ,:,$(addprefix $(CURDIR)/.tools/,golangci-lint/bin wat2wasm/bin))

# The race detector needs a C compiler; Kiln itself does not.
RACE ?= $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)

.PHONY: build run test lint generate bench clean

build:
	CGO_ENABLED=0 go build -o bin/kiln ./cmd/kiln

run: build
	@scripts/run.sh

test:
	@scripts/tools.sh test
	go test $(RACE) -timeout 25m ./...
	cd bench && go vet ./... && go run . -quick
	@scripts/tools.sh report

lint:
	@scripts/tools.sh lint
	go vet ./...
	GOOS=wasip1 GOARCH=wasm go vet ./sdk/go/... ./examples/...
	golangci-lint run
	GOOS=wasip1 GOARCH=wasm golangci-lint run ./sdk/go/... ./examples/...
	cd bench && golangci-lint run --config ../.golangci.yml

generate:
	go generate ./...

bench:
	cd bench && go run . $(if $(ONLY),-only $(ONLY)) -json ../.cache/bench.json

clean:
	rm -rf bin dist .cache
