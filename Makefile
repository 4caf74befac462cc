# Tools are pinned in tools/go.mod, and built the first time that they are needed.
tool = $$(go -C tools tool -n $(1))

MODULES := $(patsubst %/go.mod,%,$(filter-out ./tools/go.mod,$(wildcard ./go.mod ./*/go.mod)))

.PHONY: demo test test-browser bench generate verify lint

## demo: run the tracker example on a private PostgreSQL (PORT picks the port)
demo:
	go build -o bin/tracker ./examples/tracker
	scripts/with-postgres bin/tracker -demo

## test: run the tests with the race detector
test:
	PG_SETTINGS=fsync=off scripts/with-postgres go test -race ./...

## generate: write every generated file
generate:
	$(call tool,sqlc) generate
	go run ./internal/generate
	$(call tool,wire) gen . ./examples/tracker

## verify: fail if a generated file is stale, or a go.mod untidy
verify:
	scripts/verify-generated
	for module in $(MODULES); do go -C $$module mod tidy -diff || exit; done

## lint: lint all code, tests too
lint:
	lint=$(call tool,golangci-lint); for module in $(MODULES); do (cd $$module && $$lint run ./...) || exit; done

## test-browser: test the web components and the console in headless Chromium
test-browser:
	PG_SETTINGS=fsync=off scripts/with-postgres go test -tags browser ./web/...

## bench: measure Belfry beside River and bare SQL (BENCH passes flags, such as BENCH="-case drain")
bench:
	go -C bench build -o ../bin/bench .
	PG_SETTINGS="$$(cat bench/postgres.settings)" scripts/with-postgres bin/bench $(BENCH)
