# The Scala compiler builds a program with implicits, pattern matching and futures, which then runs.
cp=$(printf '%s:' /usr/share/java/scala-{compiler,reflect,library,xml_2.11,parser-combinators_2.11}.jar); cp=${cp%:}
vm -cp "$cp" scala.tools.nsc.Main -usejavacp -nobootcp -d . "$here/Derive.scala"
vm -cp ".:$cp" Derive
