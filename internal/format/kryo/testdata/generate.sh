#!/bin/sh
# Rewrites the test vectors. Needs Maven, Java 17 and, for Kryo, Spark 3 in $SPARK_HOME.
set -eu
cd "$(dirname "$0")"
jars=$(mktemp -d)
trap 'rm -r "$jars"' EXIT

vectors() { # Hudi release, Avro release, the writer's time zone
	for artifact in "org.apache.hudi:hudi-common:$1" "org.apache.avro:avro:$2"; do
		mvn -B -q dependency:copy -Dartifact="$artifact" -DoutputDirectory="$jars"
	done
	java -Duser.timezone="$3" \
		--add-opens java.base/java.math=ALL-UNNAMED --add-opens java.base/java.nio=ALL-UNNAMED \
		-cp "$jars/hudi-common-$1.jar:$jars/avro-$2.jar:$SPARK_HOME/jars/*" Vectors.java >"hudi-$1-avro-$2.txt"
}

vectors 0.12.0 1.8.2 UTC
vectors 0.12.0 1.10.0 Pacific/Honolulu
vectors 0.12.0 1.10.2 Pacific/Auckland
vectors 0.12.3 1.10.2 Asia/Kolkata
vectors 0.13.1 1.10.2 America/New_York
