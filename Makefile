# Each target first installs whatever it lacks. `ci/setup GROUP... -- COMMAND` does that, and then
# runs the command with those tools in its environment.

CLFORGE := target/release/clforge
ARCH := $(shell uname -m)
# The targets that `make` builds and checks: those of this machine's architecture, and one of the other.
TARGETS_x86_64 := x86-128 x86-256 x86-512 aarch64
TARGETS_aarch64 := aarch64 aarch64-sve256 aarch64-sve512 x86-256
TARGETS := $(TARGETS_$(ARCH))
# The builtins that `make` checks, as patterns of `clforge check`. An empty list means all of them.
CHECK :=
# The architectures that `make` builds the C library for.
MATH := $(ARCH)
# The archives that `make dist` builds: targets, and math-ARCH for the C library. An empty list means all of them.
DIST_TARGETS :=
# The folder that `make dist` writes them to.
DIST := dist
PREFIX := /usr/local
VENDORS := /etc/OpenCL/vendors

.PHONY: all driver replay dist install test lint bench clean
.NOTPARALLEL:

all: driver
	@ci/setup -- $(CLFORGE) build --out dist $(TARGETS:%=--target %) $(MATH:%=--math %)
	@ci/setup -- $(CLFORGE) check --quick $(CHECK) $(TARGETS:%=--device %)

driver:
	@ci/setup -- cargo build --release --locked --package clforge --package clforge-icd --package clforge-layer
	@install -D target/release/libclforge_icd.so dist/vendors/libclforge_icd.so
	@echo "$$PWD/dist/vendors/libclforge_icd.so" >dist/vendors/clforge.icd

# clforge-replay is built by itself: together with clforge, cargo would give it the JIT linker, and so LLVM.
# `make test` leaves such a build in target/release, so this one is kept in dist/bin.
replay:
	@ci/setup -- cargo build --release --locked --package clforge-replay
	@install -D target/release/clforge-replay dist/bin/clforge-replay

dist: driver
	@ci/setup -- $(CLFORGE) build --out "$(DIST)" --archive $(subst --target math-,--math ,$(DIST_TARGETS:%=--target %))
	@cd "$(DIST)" && sha256sum clforge-*.tar.gz >SHA256SUMS

install: driver replay
	@ci/install "$(PREFIX)" "$(VENDORS)"

# The tests run the programs that `make` builds. Many wait for a process or for each other, so more of them run than there
# are cores. The system's own OpenCL drivers may have any bug, so the loader gets a folder that names none.
test:
	@OCL_ICD_VENDORS="$$PWD/ci" ci/setup tests -- cargo test --workspace --release --locked --no-fail-fast -- --test-threads $$(($$(nproc) + 3))

lint:
	@ci/setup lint -- ci/lint

bench: driver
	@for part in "" --c-library --kernels --slow --launch --growth; do \
	  ci/setup bench -- $(CLFORGE) bench --driver dist/vendors $$part || exit; \
	done

clean:
	rm -rf target dist
