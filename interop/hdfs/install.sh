#!/bin/sh
# Installs what run.py starts: Hadoop in DIR/jars, and MIT Kerberos in DIR/krb5.
# Needs Maven and micromamba. What DIR holds already is kept.
set -eu
mkdir -p "${1:?usage: install.sh DIR}"
dir=$(cd "$1" && pwd)

if [ ! -e "$dir/jars/installed" ]; then
	mvn --quiet --file "$(dirname "$0")/pom.xml" dependency:copy-dependencies -DexcludeTransitive -DoutputDirectory="$dir/jars"
	touch "$dir/jars/installed"
fi
if [ ! -e "$dir/krb5/sbin/krb5kdc" ]; then
	micromamba create --quiet --yes --prefix "$dir/krb5" --channel conda-forge krb5=1.22.2
fi
