# javac compiles 16 packages of modern Java, then reports the errors in a broken file.

for i in $(seq 30 45); do
  mkdir -p src/calc$i
  sed "s/^package calc;/package calc$i;/" "$here/Calc.java" > src/calc$i/Calc.java
done
vm -m jdk.compiler/com.sun.tools.javac.Main -g -Xlint:all -Werror -d classes src/*/*.java
echo "classes: $(find classes -name '*.class' | wc -l)"
cat classes/*/*.class | sha256sum
vm -cp classes calc42.Calc
vm -m jdk.compiler/com.sun.tools.javac.Main -XDrawDiagnostics -d classes "$here/Broken.java" 2>&1 || echo "exit $?"
