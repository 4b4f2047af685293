version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - dupl
    - durationcheck
    - errorlint
    - gocritic
    - gocyclo
    - intrange
    - lll
    - misspell
    - modernize
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    gocyclo:
      min-complexity: 22
    misspell:
      locale: UK
      # Names in Go, in MCP and in the API.
      ignore-rules: [initialize, initialized, initialization, canceled, color, marshal, unmarshal, organization, minimize, unauthorized, dialog, behavior, prioritized]
  exclusions:
    presets: [std-error-handling]
    rules:
      # A table of cases reads best with one case a line.
      - path: _test\.go$|^internal/dev/
        linters: [lll]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [claudecode-mcp]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
