# Gradle builds Commons CLI from clean in its daemon, and runs its tests in a forked VM. It is
# shown the JDK behind JAVA_HOME too, and must list both and take the right one.
cp -r "$built"/{*.gradle,src} .
export GRADLE_USER_HOME=$HOME/.gradle GRADLE_DAEMON_BIND_ADDRESS=127.0.0.1
cat >gradle.properties <<END
libraries=$jars
org.gradle.java.installations.paths=$hotspot
org.gradle.java.installations.auto-detect=false
org.gradle.java.installations.auto-download=false
END
gradle() { "$conda/bin/gradle" --offline --console=plain "$@" >log 2>&1 || { cat log >&2 && return 1; }; }
stop() { gradle --stop && settle; }
daemon_memory() { awk '/^VmHWM/ { print $2 }' "/proc/$("$conda/bin/gradle" --status | awk '/IDLE/ { print $1 }')/status"; }

timed 'first build' gradle clean build
stop
gradle clean build
stop
timed 'build in a new daemon' gradle clean build
gradle clean build
settle
timed 'repeated build' gradle clean build

grep -oE '^tests: .*|^BUILD [A-Z]+' log
grep -qxE " *tests run in $JAVA_HOME" log && echo "the tests ran in JAVA_HOME"
find build/classes/java/main -name '*.class' | LC_ALL=C sort | xargs cat | sha256sum
timed 'build with nothing to do' gradle build
figure 'daemon memory' "$(daemon_memory)" kB

gradle javaToolchains
for home in "$JAVA_HOME" "$hotspot"; do grep -qE "Location: +$home\$" log && echo "a toolchain"; done
stop
