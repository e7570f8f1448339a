# Scala 3's compiler compiles the parser combinators and a program that uses them, which is then run.
cp -r "$built/scala" "$here/Calculator.scala" .
mapfile -t sources < <(find . -name '*.scala' | LC_ALL=C sort)
compile() {
  rm -rf classes && mkdir classes
  java -cp "$jars" dotty.tools.dotc.Main -usejavacp -nowarn -d classes "${sources[@]}" >log 2>&1 || { cat log >&2 && return 1; }
}

timed 'first build' compile
for _ in 1 2; do settle && compile; done
settle
timed 'repeated build' compile

java -cp "classes:$jars" Calculator
find classes -name '*.class' | LC_ALL=C sort | xargs cat | sha256sum
