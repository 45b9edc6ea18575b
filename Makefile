VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PLATFORMS := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
BUILD := CGO_ENABLED=0 go build -trimpath

.PHONY: run build test lint bench dist clean

# Chat in the terminal, or serve Slack and Mattermost if .env has their tokens.
# Flags go in ARGS: make run ARGS="--catalog ~/docs"
run: build
	@bin/athena run $(ARGS)

build:
	$(BUILD) -o bin/athena ./cmd/athena

# Downloads the two default models once. `go test -short ./...` needs no network.
test:
	go test -timeout 20m ./...

lint:
	go vet ./...
	golangci-lint run ./...

# One package at a time, so that benchmarks do not share the cores.
bench:
	go test -p 1 -run '^$$' -bench '$(or $(BENCH),.)' -timeout 60m ./...

dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		name=athena-$(VERSION)-$$platform; \
		GOOS=$${platform%-*} GOARCH=$${platform#*-} $(BUILD) -ldflags '-s -w -X main.version=$(VERSION)' -o dist/$$name/athena ./cmd/athena; \
		cp -R README.md LICENSE .env.example docs dist/$$name; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) *.tar.gz > SHA256SUMS

clean:
	rm -rf bin dist
