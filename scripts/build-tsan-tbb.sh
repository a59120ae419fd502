#!/bin/sh
# Builds Debian's oneTBB again under TSan, into FOLDER/lib. TSan cannot see how
# the packaged one orders its tasks, and would report each as a race.
set -eu

mkdir -p "${1:?usage: build-tsan-tbb.sh FOLDER}"
cd "$1"
rm -rf ./onetbb* lists
mkdir -p lists/partial lib

# The system's own mirror, with lists of sources that are kept here.
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' \
  'Created-By: Packages' 'Label: Debian' | sort -u > sources.list
set -- -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=- \
  -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" -o APT::Sandbox::User=root
apt-get "$@" update
apt-get "$@" source onetbb

cmake -G Ninja -S onetbb-*/ -B objects -DCMAKE_BUILD_TYPE=Release \
  -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 \
  -DCMAKE_CXX_FLAGS_RELEASE="-O1 -gline-tables-only -DNDEBUG -w" \
  -DTBB_SANITIZE=thread -DTBB_TEST=OFF -DTBB_STRICT=OFF -DTBB_ENABLE_IPO=OFF
cmake --build objects --target tbb
cp -P objects/*/libtbb.so* lib
