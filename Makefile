PYTHON ?= python3
OUT ?= out
BIN := .venv/bin
SYNC := $(BIN)/uv sync --quiet --locked --inexact
LOCKED := $(BIN)/uv export --quiet --locked --extra train --no-hashes --no-emit-project
SERVED := $(addprefix -p roadtriage_,cli contracts core $(notdir $(wildcard services/*)))
# In the order collected, since by their number of tests the longest files would start last.
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

.PHONY: run demo test test-all lint proto faults bench install install-dev

ifdef PHOTOS
run: install  ## The main job on PHOTOS: a folder, a photo, a video or a CSV.
	$(BIN)/roadtriage run "$(PHOTOS)" --out "$(OUT)"
else
run: demo  ## Without PHOTOS: the main job on drawn pictures, and then the console.
	$(BIN)/roadtriage serve --open
endif

demo: install
	$(BIN)/roadtriage demo --out "$(OUT)"

test: .venv/installed-test
	$(PYTEST) -m 'not slow' --ignore tests/training

test-all: test install-dev
	$(PYTEST) -m slow

lint: install-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32 $(SERVED)
	npm run --silent --prefix frontend check
	$(BIN)/lint-imports
	$(BIN)/buf lint proto
	$(BIN)/buf breaking proto --against proto/released.binpb
	@fresh=$$(mktemp -d) && $(MAKE) --silent proto GENERATED=$$fresh && \
		diff -r -x '*.proto' -x __pycache__ -x __init__.py $$fresh/roadtriage/v1 proto/roadtriage/v1 || \
		{ echo 'The generated code is out of date: run `make proto`.'; exit 1; }

GENERATED ?= proto
proto: install-dev
	$(BIN)/python -m grpc_tools.protoc -I proto --python_out=$(GENERATED) --pyi_out=$(GENERATED) proto/roadtriage/v1/*.proto
	$(BIN)/python -m grpc_tools.protoc -I proto --grpc_python_out=$(GENERATED) proto/roadtriage/v1/api.proto

faults: install-dev  ## Needs the servers of .ci/install-servers: see docs/operate.md.
	$(BIN)/python -m tests.scale.faults

bench: install-dev  ## Needs DATA, a folder of real photos and requests: see docs/performance.md.
	$(BIN)/python -m benchmarks $(if $(DATA),--data "$(DATA)") $(ONLY)

install: .venv/installed
install-dev: .venv/installed-dev frontend/node_modules

frontend/node_modules: frontend/package-lock.json
	npm ci --silent --no-audit --no-fund --prefix frontend
	@touch $@

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet 'uv>=0.9'

.venv/installed: pyproject.toml uv.lock | $(BIN)/uv
	$(SYNC) --no-dev
	@touch $@

.venv/installed-test: .venv/installed
	$(SYNC)
	@touch $@

# pip fetches the locked torch, so that its configuration (PIP_EXTRA_INDEX_URL, say) chooses the CPU or a GPU build.
.venv/installed-dev: .venv/installed-test
	$(LOCKED) --prune torch --prune torchvision | $(BIN)/uv pip install --quiet --no-deps --requirements -
	$(BIN)/pip install --quiet $$($(LOCKED) | grep -oE '^torch(vision)?==[^ ]+')
	@touch $@
