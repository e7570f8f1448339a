# ANTLR generates a parser, javac compiles it, and it parses a good input and recovers from a bad one.
cp=$(printf '%s:' /usr/share/java/{antlr4,antlr4-runtime,antlr3-runtime,stringtemplate4,treelayout}.jar); cp=${cp%:}
cp "$here/Sums.g4" .
vm -cp "$cp" org.antlr.v4.Tool -visitor Sums.g4
vm -m jdk.compiler/com.sun.tools.javac.Main -cp "$cp" Sums*.java
printf 'größe = 2 ^ 3 ^ -x * (4 + f(1, y));\nb = (1 + ;\n' >input
vm -cp ".:$cp" org.antlr.v4.gui.TestRig Sums program -tree -encoding UTF-8 input 2>&1
