#!/bin/sh
# Runs PostgreSQL's clients against a flightd binary: every test_*.py in this directory.
# Installs the clients under WORKDIR. Needs Python 3.11, and psql or else micromamba.
# Further arguments go to pytest, such as -k psql, or --cases DIR for other conformance cases.
set -eu
usage="usage: run.sh FLIGHTD WORKDIR [PYTEST-ARGUMENT...]"
flightd=$(realpath "${1:?$usage}")
mkdir -p "${2:?$usage}"
work=$(realpath "$2")
here=$(realpath "$(dirname "$0")")
shift 2

[ -d "$work/venv" ] || python3 -m venv "$work/venv"
"$work/venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$here/requirements.txt"
PATH=$PATH:$work/psql/bin
command -v psql >/dev/null || micromamba create --quiet --yes --prefix "$work/psql" --channel conda-forge postgresql=15

PYTHONPATH=$here/../.. exec "$work/venv/bin/python" -B -m pytest -p no:cacheprovider --quiet --basetemp="$work/tmp" "$here" --flightd="$flightd" "$@"
