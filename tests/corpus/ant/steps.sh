# Ant, with the JDK-shaped folder as JAVA_HOME. It forks javac, and then the program.
"$here/../../../runtimes/install" "$JAVA" prefix
JAVA_HOME=$(prefix/bin/tenon-jdk)
cp "$here/build.xml" .
# The `ant` script of this release allows a security manager, and no JDK 25 starts with that option.
"$JAVA_HOME/bin/java" "${flags[@]}" -Dant.home=/usr/share/ant -cp /usr/share/ant/lib/ant-launcher.jar \
  org.apache.tools.ant.launch.Launcher -Dsources="$here/../maven/src/main/java" >log || cat log
grep -oE 'ant: .*|\[javac\] Components|forked program: .*|BUILD .*' log
