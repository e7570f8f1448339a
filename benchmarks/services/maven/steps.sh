# Maven builds Commons CLI from clean, and runs its tests in a forked VM.
cp -r "$built"/{pom.xml,src} .
build() {
  "$conda/bin/mvn" --offline --batch-mode --show-version -Dmaven.repo.local="$built/repository" clean package >log 2>&1 ||
    { cat log >&2 && return 1; }
}

timed 'first build' build
for _ in 1 2 3; do settle && build; done
settle
timed 'repeated build' build

grep -oE 'Tests run: [0-9]+, Failures: [0-9]+, Errors: [0-9]+, Skipped: [0-9]+$|BUILD .*' log
grep -qF "runtime: $JAVA_HOME" log && echo "Maven ran in JAVA_HOME"
grep -qxF "tests run in $JAVA_HOME" log && echo "so did the tests"
find target/classes -name '*.class' | LC_ALL=C sort | xargs cat | sha256sum
