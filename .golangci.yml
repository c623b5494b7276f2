version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - exptostd
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocognit
    - gocritic
    - intrange
    - makezero
    - misspell
    - modernize
    - nolintlint
    - reassign
    - revive
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    # The direction of imports, as docs/architecture.md draws it. Tests, their
    # helpers and the generators may import anything, and anything may import
    # the contracts: work, kernels and backends themselves.
    depguard:
      rules:
        beneath-the-public-packages:
          list-mode: lax
          files:
            - "${config-path}/internal/{algo,device,host,status}/**"
            - "!$test"
            - "!**/{gpu,kernel,engine,status}test/*.go"
            - "!${config-path}/internal/algo/gen/**"
          deny:
            - {pkg: github.com/lodeminer/lode/kernels/, desc: &above "it is above this package"}
            - {pkg: github.com/lodeminer/lode/backends/, desc: *above}
            - {pkg: github.com/lodeminer/lode/stratum, desc: *above}
            - {pkg: github.com/lodeminer/lode/metrics, desc: *above}
        beneath-the-miner:
          list-mode: lax
          files:
            - "${config-path}/{work,stratum,metrics,kernels,backends}/**"
            - "${config-path}/internal/{algo,device,host,status}/**"
            - "!$test"
            - "!**/{gpu,kernel,engine,status}test/*.go"
            - "!${config-path}/internal/algo/gen/**"
          deny:
            - {pkg: github.com/lodeminer/lode/internal/app, desc: *above}
            - {pkg: github.com/lodeminer/lode/internal/rig, desc: *above}
            - {pkg: github.com/lodeminer/lode/internal/miner, desc: *above}
            - {pkg: github.com/lodeminer/lode/internal/source, desc: *above}
            - {pkg: github.com/lodeminer/lode/internal/localpool, desc: *above}
        beneath-the-command:
          list-mode: lax
          files: ["${config-path}/internal/{rig,miner,source,localpool}/**", "!$test", "!**/{gpu,kernel,engine,status}test/*.go"]
          deny:
            - {pkg: github.com/lodeminer/lode/internal/app, desc: *above}
        backends-name-no-algorithm:
          list-mode: lax
          files: ["${config-path}/backends/**", "!$test"]
          deny:
            - {pkg: github.com/lodeminer/lode/kernels/, desc: "a backend knows an algorithm only by its Spec"}
        local-pool-checks-stratum:
          list-mode: lax
          files: ["${config-path}/internal/localpool/**", "!$test"]
          deny:
            - {pkg: github.com/lodeminer/lode/stratum, desc: "the two share no wire code, so that each checks the other"}
    errcheck:
      exclude-functions:
        - (*text/tabwriter.Writer).Flush
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      dot-import-whitelist:
        - github.com/mmcloughlin/avo/build
        - github.com/mmcloughlin/avo/operand
        - github.com/mmcloughlin/avo/reg
  exclusions:
    presets:
      - std-error-handling # Close, Flush and the Print family
    rules:
      # avo is designed to be dot-imported, so that a generator reads like assembly.
      - linters: [revive]
        text: "^dot-imports"
        source: mmcloughlin/avo

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
