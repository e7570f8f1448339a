# JaCoCo's agent instruments a program as it loads, and its analyser reports the coverage.
cp=$(printf '%s:' /usr/share/java/{org.jacoco.core,asm,asm-commons,asm-tree,asm-analysis}.jar)../classes
compile --release 11 -cp "$cp" "$here"/{Calendar,Report}.java
"$JAVA_HOME/bin/jar" --extract --file /usr/share/java/org.jacoco.agent.jar jacocoagent.jar

vm '-javaagent:jacocoagent.jar=includes=Calendar*' -cp ../classes Calendar
vm -cp "$cp" Report jacoco.exec ../classes
