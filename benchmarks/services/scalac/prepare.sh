"$hotspot/bin/jar" xf "$sources_jars" scala
