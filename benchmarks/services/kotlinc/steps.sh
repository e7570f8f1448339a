# kotlinc compiles kotlinx-cli and a program that uses it, which is then run.
kotlin=$conda/libexec/kotlin
common=$(find "$built/commonMain" -name '*.kt' | LC_ALL=C sort)
compile() {
  "$kotlin/bin/kotlinc" -nowarn -Xmulti-platform -Xcommon-sources="${common//$'\n'/,}" -d classes \
    $common "$built/jvmMain" "$here/Greet.kt" 2>log || { cat log >&2 && return 1; }
}

timed 'first build' compile
for _ in 1 2; do settle && compile; done
settle && rm -r classes
timed 'repeated build' compile

java -cp "classes:$kotlin/lib/kotlin-stdlib.jar" GreetKt -n 2 mortise tenon
find classes -name '*.class' | LC_ALL=C sort | xargs cat | sha256sum
