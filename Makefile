# A thin front for the CMake presets.

VENV := build/lint-venv
PEERS := build/peers-env
REFERENCE := ../shared/reference
PYTHON := /usr/bin/python3
PREFIX := /usr/local
MINUTES := 10
CXX_FILES = $(sort $(shell find $(filter-out build%,$(wildcard */)) \
                                -name '*.cpp' -o -name '*.h'))

.PHONY: build bindings install deb test test-install demo lint format bench accuracy packages browser clean
.PHONY: sanitize tsan fuzz fuzz-quick runtimes
.NOTPARALLEL:

build: build/build.ninja
	cmake --build --preset default

# The build, with the Python module.
bindings: build/build.ninja $(VENV)/installed
	cmake --preset default -DPERF_PYTHON=ON -DPython_EXECUTABLE=$(abspath $(VENV))/bin/python
	cmake --build --preset default

install: build/build.ninja
	cmake --build --preset default --target tools/all
	cmake --install build --prefix "$(PREFIX)"

deb: build/build.ninja
	cmake --build --preset default --target tools/all
	cpack --config build/CPackConfig.cmake

test-install: bindings
	scripts/check-install.sh build $(VENV)/bin/python

# CTest names the unit tests that it skipped, and its log names lit's.
test: browser build
	ctest --preset default --parallel $$(nproc) --no-tests=error --label-exclude bench
	@sed -n 's/^UNSUPPORTED: \(.*\) (.*)$$/Skipped: \1/p' build/Testing/Temporary/LastTest.log

sanitize: browser build/sanitize/build.ninja
	cmake --build --preset sanitize
	ctest --preset sanitize --parallel $$(nproc) --no-tests=error --label-exclude bench

TSAN := LD_LIBRARY_PATH=$(abspath build/tsan-tbb/lib) TSAN_OPTIONS=halt_on_error=1
tsan: build/build.ninja build/tsan-tbb/lib/libtbb.so | runtimes
	cmake --build --preset default --target search-tests-tsan perf-explore-tsan
	$(TSAN) build/test/search-tests-tsan --gtest_filter='*Threads*'
	rm -f build/test/tsan.db*
	$(TSAN) build/test/perf-explore-tsan test/threads/sweep.yaml --store=build/test/tsan.db --threads=4

fuzz: build/sanitize/build.ninja
	cmake --build --preset sanitize --target perf-fuzz
	$(PYTHON) -B test/fuzz/run.py build/sanitize/test/perf-fuzz build/fuzz \
	  --minutes=$(MINUTES) --reference=$(REFERENCE)

fuzz-quick: build/build.ninja | runtimes
	cmake --build --preset default --target perf-fuzz
	$(PYTHON) -B test/fuzz/run.py build/test/perf-fuzz build/fuzz-quick --runs=1000

demo: build/build.ninja
	cmake --build --preset default --target perf-opt
	build/bin/perf-opt resnet50 --arch=eyeriss

# clang-tidy needs the generated and precompiled headers, and so the build.
lint: bindings
	@clang-format-22 --dry-run --Werror $(CXX_FILES)
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/ruff check .
	$(VENV)/bin/mypy --strict --exclude '^(build.*|test)/' .
	@scripts/install-packages.sh libclang-22-dev
	cmake --build --preset default --target TidyScope
	@$(PYTHON) scripts/tidy.py build $(filter %.cpp,$(CXX_FILES))

format: $(VENV)/installed
	@clang-format-22 -i $(CXX_FILES)
	$(VENV)/bin/ruff format .

# A benchmark is a CTest test with the label "bench". The other mappers follow.
bench: build $(PEERS)/installed
	ctest --preset default --verbose --no-tests=error --label-regex bench
	$(PYTHON) test/bench/peers/compare.py --bin=build/bin --python=$(PEERS)/bin/python \
	  --timeloop=$(REFERENCE)/timeloop/mapper.jsonl

accuracy: build/build.ninja
	cmake --build --preset default --target perf-validate
	$(PYTHON) -m scripts.accuracy update --reference=$(REFERENCE)

clean:
	rm -rf build

packages:
	@scripts/install-packages.sh

# Only the tests of the HTML pages need it, and they are skipped without it.
browser:
	-@scripts/install-packages.sh chromium fonts-dejavu-core

runtimes:
	@scripts/install-packages.sh libclang-rt-22-dev

build/tsan-tbb/lib/libtbb.so: | runtimes
	scripts/build-tsan-tbb.sh build/tsan-tbb

build/sanitize/build.ninja: CMakePresets.json | runtimes
	cmake --preset sanitize

build/build.ninja: CMakePresets.json | packages
	cmake --preset default

$(VENV)/installed: scripts/lint-requirements.txt | packages
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --requirement $<
	touch $@

$(PEERS)/installed: test/bench/peers/requirements.txt
	rm -rf $(PEERS)
	test/bench/peers/install.sh $(PEERS)
	touch $@
