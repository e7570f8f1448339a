# Ant, with the JDK-shaped folder as JAVA_HOME. It forks javac, and then the program.
"$here/../../../runtimes/install" "$JAVA" prefix
JAVA_HOME=$(prefix/bin/tenon-jdk)
cp "$here/build.xml" .
ANT_OPTS=${flags[*]} ant -Dsources="$here/../maven/src/main/java" >log || cat log
grep -oE 'ant: .*|\[javac\] Components|forked program: .*|BUILD .*' log
