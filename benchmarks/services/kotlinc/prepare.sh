"$hotspot/bin/jar" xf "$sources_jars" commonMain jvmMain
