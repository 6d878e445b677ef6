#!/bin/sh
# Runs PostgreSQL's clients against a flightd binary: every test_*.py in this directory.
# Installs the clients under WORKDIR. Needs Python 3.11, Java 17, Maven, and psql or else micromamba.
# If PostgreSQL's ODBC driver is missing, it is installed from Debian.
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
if ! odbcinst -q -d -n "PostgreSQL Unicode" >/dev/null 2>&1; then
	apt-get -o DPkg::Lock::Timeout=300 update -qq
	DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -qq --yes --no-install-recommends odbc-postgresql unixodbc
fi
jdbc=42.7.7
jar=$work/postgresql-$jdbc.jar
[ -f "$jar" ] || (cd "$work" && mvn --quiet dependency:copy -Dartifact=org.postgresql:postgresql:$jdbc -DoutputDirectory="$work")

PYTHONPATH=$here/../.. exec "$work/venv/bin/python" -B -m pytest -p no:cacheprovider --quiet --basetemp="$work/tmp" "$here" --flightd="$flightd" --jdbc="$jar" "$@"
