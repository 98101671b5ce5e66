#!/usr/bin/env bash
# Makes a folder from which install.sh needs no package index. Any machine can make it for either processor.
set -euo pipefail

fail() { echo "wheels.sh: $*" >&2; exit 2; }

[[ $# == [23] && $1 =~ ^(x86_64|aarch64)$ && ${3:-3.11} =~ ^3\.[0-9]+$ ]] ||
  fail "usage: wheels.sh x86_64|aarch64 NEW_FOLDER [PYTHON_VERSION]; the device's Python is 3.11 by default"
machine=$1 folder=$2 version=${3:-3.11}
here=$(dirname "$(realpath "$0")")
[[ -f $here/../pyproject.toml ]] || fail "run it from Pitwatch's source"
[[ ! -e $folder ]] || fail "$folder already exists"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"${PYTHON:-python3}" -m venv "$scratch/venv" || fail "it needs Python 3 with venv; on Debian, python3-venv"
pip=("$scratch/venv/bin/pip" --quiet --disable-pip-version-check)

# pip takes only the tags that it is given. Debian 12 has glibc 2.36.
platforms=(--platform "manylinux2014_$machine")
for glibc in {17..36}; do platforms+=(--platform "manylinux_2_${glibc}_$machine"); done

echo "Fetching wheels for $machine and Python $version..." >&2
"${pip[@]}" wheel --no-deps --wheel-dir "$scratch" "$here/.." || fail "Pitwatch did not build"
wheel=("$scratch"/pitwatch-*.whl)
"${pip[@]}" download --only-binary :all: "${platforms[@]}" --python-version "$version" \
  --constraint "$here/constraints.txt" --dest "$scratch/wheels" "${wheel[0]}[postgresql,notify]" ||
  fail "not every dependency has a wheel for $machine and Python $version, or the index is out of reach"

mkdir -p "$folder"
cp -R "$here"/{install.sh,constraints.txt,hub,table} "$scratch/wheels" "$folder"
echo "Copy $folder to the device, and run its install.sh." >&2
