# apriori-lab reads NODES, MEMORY, INVENTORY, CLUSTER, BASE_IMAGE and SUITE from the environment,
# where make puts the variables of its command line.
PYTHON ?= python3
BIN := .venv/bin
GIVEN := $(foreach name,$(.VARIABLES),$(if $(findstring command line,$(origin $(name))),'$(name)='))

.PHONY: run-experiments cluster-up cluster-status cluster-down check test lint bench bench-cluster reference lock setup variables

run-experiments: setup
	@$(BIN)/apriori-lab run

cluster-up: setup
	@$(BIN)/apriori-lab up

cluster-status: setup
	@$(BIN)/apriori-lab status

cluster-down: setup
	@$(BIN)/apriori-lab down

check: lint
	$(BIN)/pytest --numprocesses auto --dist worksteal -m "not (slow or java or browser or cluster)"

test: setup
	$(BIN)/pytest

lint: setup
	@scripts/lint.sh

bench: variables
	@$(PYTHON) scripts/bootstrap.py benchmarks/requirements.txt && $(BIN)/python -m benchmarks

bench-cluster: setup
	@$(BIN)/python -m benchmarks.cluster

reference: setup
	@$(BIN)/python scripts/reference.py > docs/reference.md

lock: setup
	@scripts/lock.sh

setup: variables
	@$(PYTHON) scripts/bootstrap.py

variables:
	@$(PYTHON) scripts/check_make_variables.py $(or $(MAKECMDGOALS),$(.DEFAULT_GOAL)) $(GIVEN)
