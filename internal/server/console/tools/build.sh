#!/bin/sh
# Bundles CodeMirror into page/lib/codemirror.js, and checks the page's JSDoc types. Installs the pinned packages
# under WORKDIR. With --check it fails if the bundle in the checkout differs, and changes nothing. Needs Node.js 20.
set -eu
console=$(realpath "$(dirname "$0")/..")
mkdir -p "${1:?usage: build.sh WORKDIR [--check]}"
cd "$1"

cmp -s "$console/tools/package-lock.json" package-lock.json || rm -rf node_modules
rm -rf page
cp -R "$console/page" "$console"/tools/*.js* .
[ -d node_modules ] || npm ci --ignore-scripts --no-audit --no-fund

node bundle.js >bundled.js
if [ "${2:-}" = --check ]; then
	cmp bundled.js "$console/page/lib/codemirror.js"
else
	cp bundled.js "$console/page/lib/codemirror.js"
fi

# The bundle has no types. Its source has.
cp codemirror.js page/lib/codemirror.js
node_modules/.bin/tsc --noEmit --allowJs --checkJs --strict --noUnusedLocals --skipLibCheck --target es2024 --module preserve page/app.js
