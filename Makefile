VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
BUILD    = CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X mcpg/target/base/version.release=$(VERSION)'
LINT     = go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
# ./... leaves out testdata, where the test servers live.
PACKAGES = ./... $(addprefix ./,$(filter-out $(COLLECTOR)/,$(sort $(dir $(wildcard testdata/*/*.go)))))
PEERS    = testdata/peers/node_modules/.package-lock.json
WEB      = web/node_modules/.package-lock.json
# A module of its own, which keeps the OpenTelemetry Collector out of go.mod.
COLLECTOR = testdata/collector
PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
BINDIR    = $(if $(PREFIX),$(patsubst ~/%,$(HOME)/%,$(PREFIX))/bin,$(or $(GOBIN),$(shell go env GOBIN),$(shell go env GOPATH)/bin))

.PHONY: build install dist web docs run test lint bench conformance clean

build:
	$(BUILD) -o bin/mcpg ./cmd/mcpg

# Into PREFIX/bin, or else where go install would put it.
install:
	$(BUILD) -o "$(DESTDIR)$(BINDIR)/mcpg$(shell go env GOEXE)" ./cmd/mcpg
	@echo "Installed mcpg $(VERSION) in $(DESTDIR)$(BINDIR)"

# make dist PLATFORMS=linux/arm64 builds some of the archives.
dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
	  os=$${platform%/*}; arch=$${platform#*/}; \
	  GOOS=$$os GOARCH=$$arch $(BUILD) -o dist/mcpg_$(subst /,-,$(VERSION))_$${os}_$$arch/ ./cmd/mcpg; \
	done
	go run ./cmd/dev/dist dist $(wildcard README.md docs/*)

# The page's types and bundle are committed; run this after changing web/src, or a Go type that the API sends.
web: $(WEB)
	go run ./cmd/dev/tstypes
	cd web && npm run build

# The verb reference is committed; run this after changing a verb's help.
docs:
	go test ./faces/verbs -run TestTheReferenceIsFresh -update

run: build
	bin/mcpg inspector serve --demo --open

test: $(PEERS) $(WEB)
	@command -v chromium >/dev/null || echo "Chromium is missing, so the browser tests will be skipped."
	go test -race $(PACKAGES)
	go test -C $(COLLECTOR) -count=1 .

lint: $(WEB)
	cd web && npm run check
	$(LINT) run $(PACKAGES)
	cd $(COLLECTOR) && $(LINT) run
	GOOS=windows go vet ./cmd/mcpg
	GOOS=darwin go vet ./cmd/mcpg

# make bench ONLY='list replay' runs some of the benchmarks.
bench: build $(WEB)
	go run ./cmd/dev/bench -mcpg bin/mcpg $(ONLY)

# The official client suite. make conformance ONLY='sse-retry auth/basic-cimd' runs some scenarios.
conformance: .tools/conformance/installed
	go build -o .tools/conformance/driver ./cmd/dev/conformance
	cmd/dev/conformance/isolate .tools/conformance/driver -suite .tools/conformance $(ONLY)

# The package node fetches its binary in an install script; no other script is run.
.tools/conformance/installed: cmd/dev/conformance/package.json cmd/dev/conformance/package-lock.json
	mkdir -p $(@D) && cp $^ $(@D)
	cd $(@D) && npm ci --ignore-scripts --loglevel=error && npm rebuild node
	touch $@

clean:
	rm -rf bin dist

%/node_modules/.package-lock.json: %/package-lock.json
	@if command -v npm >/dev/null; then cd $* && npm ci --ignore-scripts; \
	else echo "Node is missing, so the tests that need $* will be skipped."; fi
