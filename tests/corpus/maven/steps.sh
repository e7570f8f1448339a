# Maven, with the JDK-shaped folder as JAVA_HOME. It compiles in its own VM, and forks one to test.
"$here/../../../runtimes/install" "$JAVA" prefix
JAVA_HOME=$(prefix/bin/tenon-jdk)
cp -r "$here"/{pom.xml,src} .
# Maven writes into its repository, so that is a tree of links to Debian's.
cp -rs /usr/share/maven-repo repository
MAVEN_OPTS="${flags[*]} -XX:+PrintComponents" mvn --offline --batch-mode -Dmaven.repo.local=repository package >log ||
  cat log
grep -oE '^Components|forked test: .*|Tests run: [0-9]+, Failures: [0-9]+, Errors: [0-9]+, Skipped: [0-9]+$|BUILD .*' log
"$JAVA_HOME/bin/java" -cp target/vm-1.jar Vm
