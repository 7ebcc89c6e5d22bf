# Each target first installs whatever it lacks. `ci/setup GROUP... -- COMMAND` does that, and then
# runs the command with those tools in its environment.

CLFORGE := target/release/clforge

.PHONY: all test lint bench clean
.NOTPARALLEL:

all:
	@ci/setup -- cargo build --release --locked --package clforge
	@ci/setup -- $(CLFORGE) build --out dist
	@ci/setup -- $(CLFORGE) check --quick

test:
	@ci/setup tests -- cargo test --workspace --locked --no-fail-fast

lint:
	@ci/setup lint -- ci/lint

bench:
	@ci/setup bench -- cargo run --release --locked --package clforge -- bench

clean:
	rm -rf target dist
