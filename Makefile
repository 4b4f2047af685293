# The pinned tools. Each is installed below .tools by the first target that needs it.
PINNED_CLAUDE  := 2.1.358
CLAUDE_VERSION := $(PINNED_CLAUDE)
# The pinned CLI needs DiscardVirtualMemory, which Wine 8 lacks.
WINE_CLAUDE := @anthropic-ai/claude-code@2.1.324
INSPECTOR := @modelcontextprotocol/inspector@2.12.0
CODEX     := @openai/codex@0.177.4
GEMINI    := @google/gemini-cli@0.72.0
OPENCODE  := opencode-ai@1.19.5
PEER      := @steipete/claude-code-mcp@1.10.12
MCPB      := @anthropic-ai/mcpb@2.1.2
LINT      := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

TOOLS    := $(CURDIR)/.tools
PLATFORM  = $(shell go env GOHOSTOS)-$(subst amd64,x64,$(shell go env GOHOSTARCH))
CLAUDE   := @anthropic-ai/claude-code@$(CLAUDE_VERSION)
TAGS     := contract,live,soak,bench,wine

# A tag such as v1.2.0, or else the commit; with -dirty if the tree has changed since.
VERSION := $(shell git describe --tags --match 'v*' --always --dirty 2>/dev/null | sed 's/^v//; s/^[0-9a-f]*\(-dirty\)\{0,1\}$$/0.0.0-g&/')
LDFLAGS := -s -w -X claudecode-mcp/internal/cli.stamped=$(VERSION)
BUILD   := -trimpath -ldflags '$(LDFLAGS)'

# What the tests of the real CLI are told. They look for nothing on PATH.
REAL = TEST_SERVER="$(TOOLS)/bin/claudecode-mcp" \
	TEST_CLAUDE="$(TOOLS)/$(CLAUDE)/node_modules/@anthropic-ai/claude-code-$(PLATFORM)/claude" \
	TEST_OTHER_VERSION=$(filter-out $(PINNED_CLAUDE),$(CLAUDE_VERSION)) \
	TEST_PATH="$(TOOLS)/$(INSPECTOR)/node_modules/.bin:$(TOOLS)/$(CODEX)/node_modules/.bin:$(TOOLS)/$(GEMINI)/node_modules/.bin:$(TOOLS)/$(OPENCODE)/node_modules/opencode-$(PLATFORM)/bin:$(TOOLS)/$(PEER)/node_modules/.bin" \
	go test -count=1 -timeout=60m ./internal/dev/harness $(TESTFLAGS)

.PHONY: build install demo test test-contract test-live test-clients test-windows test-suite test-schemas replay record soak fuzz bench lint dist real

build:
	CGO_ENABLED=0 go build $(BUILD) -o bin/ ./cmd/...

install:
	CGO_ENABLED=0 go install $(BUILD) ./cmd/claudecode-mcp
	@dir=$$(go env GOBIN); dir=$${dir:-$$(go env GOPATH)/bin}; echo "Installed $$dir/claudecode-mcp"; \
	case ":$$PATH:" in *":$$dir:"*) ;; *) echo "That folder is not on your PATH. To add it: export PATH=\"$$dir:\$$PATH\"";; esac

demo: build
	@go run ./internal/dev/harness/demo bin

test:
	go test $(TESTFLAGS) ./...

test-contract: real .tools/$(INSPECTOR)/done
	@$(REAL) -tags contract -run 'Contract$(ONLY)'

record: real
	@$(REAL) -tags contract -run Record -record

test-live:
	go test -count=1 -timeout=30m -v ./internal/dev/harness -tags live -run TestLive

test-clients: real .tools/$(CODEX)/done .tools/$(GEMINI)/done .tools/$(OPENCODE)/done
	@$(REAL) -tags contract -run 'TestClients$(ONLY)' -v

test-windows: .tools/windows/git.exe .tools/windows/$(WINE_CLAUDE)/done
	.ci/wine "$(TOOLS)/windows" "$(TOOLS)/windows/$(WINE_CLAUDE)/node_modules/@anthropic-ai/claude-code-win32-x64/claude.exe" \
		-tags wine -timeout=30m $(TESTFLAGS) ./...

test-suite: real
	@$(REAL) -tags contract -run TestContractSchemaSuite -v -whole-suite

test-schemas: real
	@$(REAL) -tags contract -run TestRealSchemas -v

replay:
	go test -count=1 -timeout=60m -v ./internal/message/diff -tags bench -run TestReplay

soak:
	go test -count=1 -timeout=30m -v ./internal/dev/harness -tags soak -run TestSoak

fuzz:
	go test ./internal/schema -run '^$$' -fuzz FuzzTranslate -fuzztime 60s

bench: real .tools/$(PEER)/done
	@$(REAL) -tags bench -run 'TestBench$(ONLY)' -v
	$(if $(ONLY),,go test ./internal/schema -run '^$$' -bench . -benchtime 20x)

lint: .tools/$(LINT)/golangci-lint
	for os in linux darwin windows; do \
		GOOS=$$os go vet -tags $(TAGS) ./... && GOOS=$$os $< run --build-tags $(TAGS) || exit 1; \
	done

dist: .tools/$(MCPB)/done
	go run ./internal/dev/dist '$(VERSION)' '$(LDFLAGS)'
	.tools/$(MCPB)/node_modules/.bin/mcpb unpack dist/*.mcpb dist/unpacked
	.tools/$(MCPB)/node_modules/.bin/mcpb validate dist/unpacked/manifest.json
	sh dist/unpacked/server/launch.sh --version
	rm -r dist/unpacked

real: .tools/$(CLAUDE)/done
	@GOBIN="$(TOOLS)/bin" CGO_ENABLED=0 go install $(BUILD) ./cmd/claudecode-mcp ./cmd/fakeclaude

.tools/windows/git.exe:
	.ci/windows-git .tools/windows

.tools/windows/%/done:
	npm install --prefix .tools/windows/$* --os=win32 --cpu=x64 --ignore-scripts --no-audit --no-fund --loglevel=error $*
	touch $@

.tools/%/done:
	npm install --prefix .tools/$* --ignore-scripts --no-audit --no-fund --loglevel=error $*
	touch $@

.tools/%/golangci-lint:
	GOBIN="$(TOOLS)/$*" go install $*
