"$JAVA_HOME/bin/jar" xf "$sources_jars" commonMain jvmMain
