#!/bin/sh
# Checks the installed tree, the example project and the wheel, away from the
# checkout. It compiles none of the project again.
#
#   scripts/check-install.sh BUILD PYTHON
#
# BUILD is up to date, and was configured with -DPERF_PYTHON=ON for PYTHON, which
# has scripts/lint-requirements.txt installed.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "$1" && pwd)
python=$(cd "$(dirname "$2")" && pwd)/$(basename "$2")
work=$(mktemp -d)
# The wheel is built in BUILD, whose settings are put back afterwards.
cp "$build/CMakeCache.txt" "$work"
trap 'cp "$work/CMakeCache.txt" "$build"; rm -rf "$work" "$build/.skbuild-info.json"' EXIT
trap 'exit 130' INT TERM
cd "$work"

setting() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }

# Every installed binary below $1 finds its libraries, and none in the checkout.
check_libraries() {
  find "$1" -type f \( -path '*/bin/*' -o -name '*.so*' \) -exec ldd {} + > libraries
  if grep -F -e 'not found' -e "$build/" libraries; then exit 1; fi
}

job() { "$1" resnet50 --arch=eyeriss --layer=conv1 --report="$2" > /dev/null; }
job "$build/bin/perf-opt" built.json

echo "The installed tree, after a move"
cmake --install "$build" --prefix first > /dev/null
mv first "moved tree"
prefix="$work/moved tree"
check_libraries "$prefix"
job "$prefix/bin/perf-opt" installed.json
cmp built.json installed.json
"$(dirname "$(setting MLIR_DIR)")/../../bin/mlir-opt" "$root/examples/matmul.mlir" \
  --load-dialect-plugin="$prefix/lib/PerfPlugin.so" \
  --pass-pipeline='builtin.module(perf-lower)' | grep -q 'perf\.'

echo "The example project"
example="$prefix/share/doc/perf-opt/examples/extension"
cmake -S "$example" -B example -G Ninja --log-level=WARNING \
  -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_CXX_COMPILER="$(setting CMAKE_CXX_COMPILER)"
cmake --build example
ctest --test-dir example --output-on-failure --no-tests=error

echo "The wheel"
"$python" -m pip wheel --quiet --no-build-isolation --no-deps --wheel-dir wheels \
  --config-settings=build-dir="$build" \
  --config-settings=cmake.define.BUILD_TESTING="$(setting BUILD_TESTING)" "$root"
"$python" -m pip install --quiet --no-deps --no-index --target site wheels/*.whl
check_libraries site/perfopt
export PYTHONPATH="$work/site" PATH="$work/site/bin:$PATH"
job site/bin/perf-opt wheel.json
cmp built.json wheel.json
site/bin/perf-explore --version | grep -q "^perf-explore "
# The verdict is read, since native code that exits may do so with status 0.
for tests in python compat; do
  "$python" -m unittest discover --verbose --start-directory "$root/test/$tests" 2>&1 |
    tee verdict
  grep -q '^OK' verdict
done
