version: "2"

run:
  timeout: 15m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - intrange
    - misspell
    - nilnesserr
    - nolintlint
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign
  exclusions:
    presets: [std-error-handling]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        sdk-is-standard-library-only:
          list-mode: strict
          files: ["**/sdk/go/**", "!$test"]
          allow: [$gostd, github.com/kilnhost/kiln/sdk/go]
        runtime-knows-no-primitives:
          files: ["**/runtime/**", "**/abi/**", "!$test"]
          deny:
            - { pkg: github.com/kilnhost/kiln/primitives, desc: the sandbox knows no primitives }
            - { pkg: github.com/kilnhost/kiln/host, desc: the host uses the sandbox }
            - { pkg: github.com/kilnhost/kiln/plugins, desc: the sandbox knows no manifests }
            - { pkg: github.com/kilnhost/kiln/internal/driver, desc: the sandbox knows no storage }
        storage-knows-no-wasm:
          files:
            - "**/primitives/**"
            - "**/internal/driver/**"
            - "**/internal/control/**"
            - "**/internal/postgres/**"
            - "**/internal/sqlite/**"
            - "!$test"
          deny:
            - { pkg: github.com/kilnhost/kiln/runtime, desc: the primitives are a plain Go library }
            - { pkg: github.com/kilnhost/kiln/abi, desc: the primitives are a plain Go library }
            - { pkg: github.com/kilnhost/kiln/host, desc: the host uses the primitives }
            - { pkg: github.com/tetratelabs/wazero, desc: the primitives are a plain Go library }
        host-has-no-sql:
          files: ["**/host/**", "!$test"]
          deny:
            - { pkg: github.com/kilnhost/kiln/internal/postgres, desc: go through a handle }
            - { pkg: github.com/kilnhost/kiln/internal/sqlite, desc: go through a handle }
            - { pkg: github.com/jackc/pgx, desc: SQL lives in the drivers }
        call-path-knows-no-roles:
          files: ["**/host/internal/call/**", "**/host/internal/bindings/**", "**/host/internal/quota/**", "**/host/internal/telemetry/**", "!$test"]
          deny:
            - { pkg: github.com/kilnhost/kiln/host/internal/api, desc: the roles use the call path }
            - { pkg: github.com/kilnhost/kiln/host/internal/gateway, desc: the roles use the call path }
            - { pkg: github.com/kilnhost/kiln/host/internal/worker, desc: the roles use the call path }
        client-is-light:
          files: ["**/client/**", "**/plugins/**", "**/tenants/**", "!$test"]
          deny:
            - { pkg: github.com/kilnhost/kiln/host, desc: a client program must not link the host }
            - { pkg: github.com/kilnhost/kiln/runtime, desc: a client program must not link the sandbox }
            - { pkg: github.com/kilnhost/kiln/primitives$, desc: a client program must not link the drivers }

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]
