BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: setup up test test-unbooted test-fast test-long test-models bench bench-booted lint lock test-real
LONG_PARTS := $(addprefix test-long-,unbooted recovery changes mishaps rolls faults networks addons random-0 random-1)
.PHONY: $(LONG_PARTS)

## Install Python packages and Pulumi, and as root on Debian or Ubuntu the lab's tools.
setup:
	@tools/setup.sh
	@$(BIN)/python -m compileall -q kubewright components

## Bring up the example cluster in the lab.
up: setup
	$(BIN)/kubewright lab up

## Everything that CI runs.
test:
	@# mypy takes minutes on one core, so the linters run beside the tests that boot nothing.
	$(MAKE) --jobs 2 lint test-unbooted
	@# A user's first lab starts from an empty cache, so these do too.
	cache=$$(mktemp -d) && trap 'rm -rf "$$cache"' EXIT && \
		XDG_CACHE_HOME=$$cache $(BIN)/pytest -m "booted and not long" --durations=10

test-unbooted: setup
	$(BIN)/pytest -n 2 --dist loadfile -m "not booted and not long and not models" --durations=10

## No root, no engine, no machines.
test-fast: setup
	$(BIN)/pytest -n 2 --dist loadfile -m "not engine and not booted and not long"

REAL := services volumes versions stand_ins run_command_handler conformance
RECOVERY := recovery interruptions other_region
CHANGES := changes
MISHAPS := sequences
ROLLS := rolls upkeep
FAULTS := faults subscription_checks
NETWORKS := networks existing_vnet private_cluster systems
RANDOM := random_sequences
booted = $(patsubst %,tests/booted/test_%.py,$(1))
LONG := $(BIN)/pytest -m "long and not bench and not real" --durations=10

## The longer scenarios. Each part can run by itself.
test-long: $(LONG_PARTS)

test-long-recovery: setup
	$(LONG) $(call booted,$(RECOVERY))

test-long-changes: setup
	$(LONG) $(call booted,$(CHANGES))

test-long-mishaps: setup
	$(LONG) $(call booted,$(MISHAPS))

test-long-rolls: setup
	$(LONG) $(call booted,$(ROLLS))

test-long-faults: setup
	$(LONG) $(call booted,$(FAULTS))

test-long-networks: setup
	$(LONG) $(call booted,$(NETWORKS))

## The seeds 00 to 09, and 10 to 19. A sequence starts from what the last one left, so a failure ends the part.
test-long-random-0 test-long-random-1: test-long-random-%: setup
	$(LONG) --exitfirst -k seed_$* $(call booted,$(RANDOM))

## Every booted file that no other part names.
test-long-addons: setup
	$(LONG) $(filter-out $(call booted,$(RECOVERY) $(CHANGES) $(MISHAPS) $(ROLLS) $(FAULTS) $(NETWORKS) $(RANDOM)),$(wildcard tests/booted/test_*.py))

test-long-unbooted: setup
	@tools/setup.sh long
	$(LONG) --ignore tests/booted

## The real tier. KUBEWRIGHT_PROGRAMS, KUBEWRIGHT_CHARTS and KUBEWRIGHT_FROM stand for --programs, --charts and --from.
test-real: $(addprefix test-real-,$(REAL))

$(addprefix test-real-,$(REAL)): test-real-%: setup
	$(BIN)/pytest --durations=10 tests/real/test_$*.py

## Every example and test model through `lab up --no-boot`, a second preview and `lab destroy`.
test-models: setup
	$(BIN)/pytest -n 2 tests/engine/test_models.py

## The figures of docs/speed.md. It boots nothing, and takes about ten minutes.
bench: setup
	$(BIN)/python -m benchmarks
	$(BIN)/python -m benchmarks.rolls

## The figures that need machines: gaps in writes, times to fail, plain kubeadm, and ten clusters under random faults.
bench-booted: setup
	$(BIN)/pytest -m figures --capture=no

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	@tools/check-examples.sh
	$(BIN)/lint-imports --no-logo
	$(BIN)/shellcheck .ci/run benchmarks/pool_stubs/kubectl $$(find benchmarks scripts tools kubewright tests -name '*.sh' -o -name '*.bash')

## Resolve pyproject.toml's ranges into the two requirements files.
lock: setup
	$(BIN)/uv pip compile --quiet --universal --no-header --no-annotate pyproject.toml -o requirements.txt
	$(BIN)/uv pip compile --quiet --universal --no-header --no-annotate pyproject.toml --all-extras \
		-c requirements.txt -o requirements-dev.txt
