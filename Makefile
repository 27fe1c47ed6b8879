PYTHON ?= python3
BIN := .venv/bin
# Where these are set, they hold BLAS to an older, slower kernel.
BENCH := env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m

.PHONY: demo test check gallery bench peers

demo: .venv/installed
	$(BIN)/enet-path demo -o demo

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadfile

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

gallery: .venv/installed-dev
	$(BIN)/python -m docs.gallery

# PARTS names some of the benchmarks; by default all run. SEED draws other fresh problems.
bench: .venv/installed-dev peers
	$(BENCH) benchmarks $(PARTS) $(if $(SEED),--seed $(SEED))

# A peer that will not install is left out of the race, with a note.
peers:
	-test -x .peers/r/bin/Rscript || micromamba create -y -q -p $(CURDIR)/.peers/r -c conda-forge r-glmnet
	-$(call peer,adelie,adelie "numpy<2")
	-$(call peer,python,scikit-learn celer skglm)

peer = test -x .peers/$(1)/bin/python \
	|| ($(PYTHON) -m venv .peers/$(1) && .peers/$(1)/bin/pip install -q $(2)) \
	|| rm -rf .peers/$(1)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e ".[dev]"
	touch $@ .venv/installed
