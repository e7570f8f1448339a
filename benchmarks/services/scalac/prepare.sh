"$JAVA_HOME/bin/jar" xf "$sources_jars" scala
