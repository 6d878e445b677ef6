#!/bin/sh
# Runs a flightd binary against a real Hive metastore, which Spark with Hudi fills, and against Glue in moto.
# Installs them and MIT Kerberos under WORKDIR. Needs Python 3.11, Java 17, Maven, micromamba and OpenSSL.
# Further arguments go to pytest.
set -eu
usage="usage: run.sh FLIGHTD WORKDIR [PYTEST-ARGUMENT...]"
flightd=$(realpath "${1:?$usage}")
mkdir -p "${2:?$usage}"
work=$(realpath "$2")
here=$(realpath "$(dirname "$0")")
shift 2

[ -d "$work/venv" ] || python3 -m venv "$work/venv"
"$work/venv/bin/pip" install --quiet --disable-pip-version-check --no-compile --requirement "$here/requirements.txt"
bundle=hudi-spark3.5-bundle_2.12
hudi=1.2.0
jar=$work/$bundle-$hudi.jar
[ -f "$jar" ] || (cd "$work" && mvn --quiet dependency:copy -Dartifact=org.apache.hudi:$bundle:$hudi -DoutputDirectory="$work")
[ -e "$work/krb5/sbin/krb5kdc" ] || micromamba create --quiet --yes --prefix "$work/krb5" --channel conda-forge krb5=1.22.2

cd "$here/../.."
exec "$work/venv/bin/python" -B -m pytest -p no:cacheprovider --quiet --basetemp="$work/tmp" "$here" --flightd="$flightd" --hudi="$jar" --tools="$work" "$@"
