# Tools are pinned in tools/go.mod, and built the first time that they are needed.
tool = $$(go -C tools tool -n $(1))

# What hosts should not inherit, such as River, GORM and chromedp, is in modules of its own.
MODULES := . bench chaos interop web/browsertest
TEST := PG_SETTINGS=fsync=off scripts/with-postgres go
# Except on macOS the race detector needs cgo, which Go turns off where it finds no C compiler.
RACE = $(if $(filter 1 darwin,$(shell go env CGO_ENABLED GOOS)),-race,$(warning cgo is off, so the tests run without the race detector))

.PHONY: demo test test-browser test-faults test-interop test-mail test-metrics chaos bench generate verify lint

# These need Go and make alone.

## demo: run the tracker example on a private PostgreSQL (PORT picks the port)
demo:
	@go build -o bin/tracker ./examples/tracker
	@trap : INT; scripts/with-postgres bin/tracker -demo || [ $$? = 130 ]

## test: run the tests, with the race detector if there is a C compiler
test:
	$(TEST) test $(RACE) -parallel 8 ./...

## bench: measure Belfry beside River and bare SQL (BENCH="-case drain" runs one case)
bench:
	go -C bench build -o ../bin/bench .
	PG_SETTINGS="$$(cat bench/postgres.settings)" scripts/with-postgres bin/bench $(BENCH)

# These also need PostgreSQL's programs and PgBouncer.

## test-faults: kill, freeze, restart, pool and restore
test-faults:
	$(TEST) -C chaos test -count=1 ./...

## chaos: check 100,000 events through 200 faults against a model (CHAOS=-h lists the flags)
chaos:
	go -C chaos run . $(CHAOS)

# This also needs root, and Debian's postfix, python3-dkim and python3-nacl.

## test-mail: send through a private Postfix, and verify DKIM with dkimpy
test-mail:
	go test -count=1 -tags postfix -run Postfix ./channel/email

# This also needs Prometheus.

## test-metrics: have a private Prometheus scrape `belfry serve`, and load the manual's alerts
test-metrics:
	$(TEST) test -count=1 -tags prometheus -run Prometheus ./cmd/belfry

# These also need Node.js, and the first Chromium, Firefox and WebKit (see docs/web.md).

## test-browser: test the web components and the console
test-browser: web/node_modules
	$(TEST) -C web/browsertest test -tags browser ./...

## test-interop: test other data layers, outside tools on the contract, installing, and the guide
test-interop: interop/node_modules
	$(TEST) -C interop test -count=1 ./...

## generate: write every generated file
generate: web/node_modules
	$(call tool,sqlc) generate
	go run ./internal/generate
	$(call tool,wire) gen . ./examples/tracker
	npm --prefix web run --silent build

## verify: fail if a generated file is stale, a go.mod is untidy, or the contract would break a producer
verify:
	scripts/verify-generated
	for module in $(MODULES); do go -C $$module mod tidy -diff || exit; done
	scripts/verify-contract

## lint: lint all code, tests too, and check the browser code's types
lint: web/node_modules
	lint=$(call tool,golangci-lint); for module in $(MODULES); do (cd $$module && $$lint run ./...) || exit; done
	npm --prefix web run --silent typecheck
	npm --prefix web run --silent lint

%/node_modules: %/package-lock.json
	npm --prefix $* ci --no-audit --no-fund
	@touch $@
