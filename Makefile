# Each target first installs whatever it lacks. `ci/setup GROUP... -- COMMAND` does that, and then
# runs the command with those tools in its environment.

CLFORGE := target/release/clforge
TARGETS := x86-128 x86-256 x86-512 aarch64

.PHONY: all test lint bench clean
.NOTPARALLEL:

# The replay is built by itself: together with clforge, cargo would give it the JIT linker, and so LLVM.
all:
	@ci/setup -- cargo build --release --locked --package clforge --package clforge-icd
	@ci/setup -- cargo build --release --locked --package clforge-replay
	@ci/setup -- $(CLFORGE) build --out dist $(TARGETS:%=--target %)
	@install -D target/release/libclforge_icd.so dist/vendors/libclforge_icd.so
	@echo "$$PWD/dist/vendors/libclforge_icd.so" >dist/vendors/clforge.icd
	@ci/setup -- $(CLFORGE) check --quick $(TARGETS:%=--device %)

test:
	@ci/setup tests -- cargo test --workspace --locked --no-fail-fast

lint:
	@ci/setup lint -- ci/lint

bench:
	@ci/setup bench -- cargo run --release --locked --package clforge -- bench

clean:
	rm -rf target dist
