#!/bin/sh
# Installs the Debian 12 packages that the build needs and this machine lacks.
# Arguments name further packages.
set -eu

packages="
  ccache clang-22 clang-format-22 clang-tidy-22 cmake dpkg-dev file
  libbenchmark-dev libboost1.81-dev libceres-dev libgmock-dev libgtest-dev libjs-vega libmlir-22-dev
  libonnx-dev libprotobuf-dev libsqlite3-dev libtbb-dev libyaml-cpp-dev libz3-dev lld-22 llvm-22-dev
  llvm-22-tools mlir-22-tools ninja-build python3-dev python3-venv sqlite3 zlib1g-dev $*"

if ! command -v dpkg-query > /dev/null; then
  echo "This is not Debian. The build needs your system's equivalents of:$packages"
  exit 0
fi

missing=
for package in $packages; do
  case $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2> /dev/null) in
    installed*) ;;
    *) missing="$missing $package" ;;
  esac
done
[ -n "$missing" ] || exit 0

echo "Installing missing packages:$missing"
sudo=
if [ "$(id -u)" != 0 ]; then
  if ! command -v sudo > /dev/null; then
    echo "error: there is no sudo; as root, run: apt-get install$missing" >&2
    exit 1
  fi
  sudo=sudo
fi
$sudo apt-get update -qq ||
  echo "warning: some package lists were not updated" >&2
# LLVM 22 is in Debian 12's security suite, which a bare root does not list.
if [ -z "$(apt-cache policy clang-22)" ]; then
  # shellcheck disable=SC2016 # The field is apt's.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' | head -n 1)
  if [ -z "$mirror" ]; then
    echo "error: apt offers no clang-22; use Debian 12, or add a source of LLVM 22" >&2
    exit 1
  fi
  list=/etc/apt/sources.list.d/bookworm-security.list
  echo "Adding Debian's security suite, which has LLVM 22, in $list"
  echo "deb ${mirror%/}-security bookworm-security main" | $sudo tee $list > /dev/null
  $sudo apt-get update -qq
fi
# shellcheck disable=SC2086 # The names are separate words.
$sudo env DEBIAN_FRONTEND=noninteractive \
  apt-get install -qq --yes --no-install-recommends $missing
