# The Eclipse compiler builds 20 packages for Java 1.4 (jsr/ret) and 20 for Java 17; both results are run.
cp=/usr/share/java/eclipse-jdt-core.jar

for i in $(seq 20 39); do
  mkdir -p old/p$i new/p$i
  sed "s/^package p;/package p$i;/" "$here/Ledger.java" > old/p$i/Ledger.java
  sed "s/^package p;/package p$i;/" "$here/Routes.java" > new/p$i/Routes.java
done
vm -cp "$cp" org.eclipse.jdt.internal.compiler.batch.Main -source 1.4 -target 1.4 -nowarn -d classes old
vm -cp "$cp" org.eclipse.jdt.internal.compiler.batch.Main -17 -proc:none -nowarn -d classes new
echo "classes: $(find classes -name '*.class' | wc -l)"
cat classes/*/*.class | sha256sum
vm -cp classes p33.Ledger
vm -cp classes p33.Routes
