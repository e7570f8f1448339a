#!/bin/bash
# Which VM and which JDK run, from the build and from an installed tree.
source tests/command/prelude.sh
which_vm=(Probe property:java.vm.name)

expect 0 Tenon "$tenon" -server "${which_vm[@]}"
expect 0 Tenon "$tenon" -cp "$CLASSPATH" -client -server "${which_vm[@]}"
JDK_JAVA_OPTIONS=-server JDK_ALTERNATE_VM=server expect 0 Tenon "$tenon" "${which_vm[@]}"
LD_LIBRARY_PATH=$jdk/lib/server expect 0 Tenon "$tenon" "${which_vm[@]}"
expect 0 Tenon "$jdk/bin/java" -XXaltjvm="$library" "${which_vm[@]}"
expect 0 'javac 25' "$jdk/bin/javac" -J-XXaltjvm="$library" --version

# A child gets the environment as it was, and so the VM that it asks for.
like_java 0 Probe 'child:sh,-c,env | grep -v ^_= | sort'
expect 0 'Server VM' "$tenon" Probe "child:$jdk/bin/java,Probe,property:java.vm.name"

"$root/runtimes/install" "$tenon" first && mv first moved && ln -s moved/bin/tenon java
expect 0 Tenon ./java "${which_vm[@]}"
PATH=$PWD/moved/bin:$PATH expect 0 Tenon tenon "${which_vm[@]}"

mkdir -p old/lib && touch old/lib/libjli.so && echo 'JAVA_VERSION="21.0.1"' >old/release
JAVA_HOME=old expect 0 "$jdk" ./java Probe property:java.home
echo /no/such/jdk >moved/lib/tenon/tenon/jdk-home
JAVA_HOME=$jdk expect 0 Tenon ./java "${which_vm[@]}"
JAVA_HOME=old expect 1 'set JAVA_HOME.*old, which is JDK 21.0.1.*/no/such/jdk' ./java Probe
expect 1 'JAVA_HOME is not set' ./java Probe
rm moved/lib/tenon/tenon/libjvm.so
expect 1 'cannot read .*libjvm.so' ./java Probe

mini=$(realpath "$root/runtimes/tenon-mini/bin/tenon-mini")
expect 0 '^Hello, world' "$mini" -cp "$root/benchmarks/workloads" Hello
expect 1 OutOfMemoryError "$mini" -Xmx64m Probe allocate:{20,20,20,20}

# The binaries need only glibc, and give the JDK's libraries all that they import.
readelf=$root/external/env/bin/llvm-readelf
for binary in "$tenon" "$library/libjvm.so" "${mini%/bin/*}/lib/tenon/tenon-mini/libjvm.so"; do
  needs=$("$readelf" -d "$binary" | grep -E 'NEEDED|PATH|TEXTREL' | grep -vE '\[(lib(c|dl|rt|pthread)\.|ld-linux)' || true)
  [[ -z $needs ]] || fail "$binary: $needs"
done
symbols() { "$readelf" --dyn-syms -W "${@:2}" | sed -nE "s/.* $1 +(\w+)@+SUNWprivate.*/\1/p" | sort -u; }
missing=$(comm -23 <(symbols UND "$jdk"/lib/*.so) <(symbols '[0-9]+' "$library/libjvm.so"))
[[ $(symbols UND "$jdk/lib/libjava.so") && -z $missing ]] || fail "libjvm.so does not export: $missing"
constructors=$("$readelf" --syms -W "$library/libjvm.so" | grep -o '_GLOBAL__sub_I_.*' | grep -v eh_alloc || true)
[[ -z $constructors ]] || fail "static constructors slow down every start: $constructors"
