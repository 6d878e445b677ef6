#!/bin/sh
# Checks the page's types and its bundled editor. Then drives the console of a flightd binary in Chromium.
# Installs Playwright under WORKDIR, and Debian's chromium if there is none on PATH. Needs Python 3.11, Node.js 20 and openssl.
# Leaves screenshots in the directory CONSOLE_SCREENSHOTS, if that is set.
# Further arguments go to pytest.
set -eu
usage="usage: run.sh FLIGHTD WORKDIR [PYTEST-ARGUMENT...]"
flightd=$(realpath "${1:?$usage}")
mkdir -p "${2:?$usage}"
work=$(realpath "$2")
here=$(realpath "$(dirname "$0")")
shift 2

if ! command -v chromium >/dev/null; then
	apt-get update -qq
	DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends chromium fonts-inter fonts-dejavu-core
fi
[ -d "$work/browser" ] || python3 -m venv "$work/browser"
"$work/browser/bin/pip" install --quiet --disable-pip-version-check --requirement "$here/requirements.txt"

"$here/../../internal/server/console/tools/build.sh" "$work/page" --check

export CONSOLE_FLIGHTD="$flightd"
exec "$work/browser/bin/python" -B -m pytest -p no:cacheprovider --quiet --basetemp="$work/console-tmp" "$here" "$@"
