# Spark's Python package holds its jars and its start scripts. Nothing of it that is Python is used.
python3 -m pip download --quiet --no-deps --require-hashes --requirement "$here/requirements.txt" >&2
mkdir spark
tar xf pyspark-*.tar.gz -C spark --strip-components=2 --wildcards '*/deps/bin' '*/deps/jars'
rm pyspark-*.tar.gz
"$hotspot/bin/javac" -proc:none -cp 'spark/jars/*' -d classes "$here/Queries.java"
"$hotspot/bin/jar" cfe queries.jar Queries -C classes .
