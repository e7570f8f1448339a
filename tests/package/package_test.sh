#!/bin/bash
# An installed tree, moved somewhere else; its JDK-shaped folder; what each runtime leaves out; and that
# none has a page that is both writable and executable.
source tests/command/prelude.sh
which_vm=(Probe property:java.vm.name)

"$root/runtimes/distribution" install installed && mv installed moved
prefix=$PWD/moved
for runtime in "$prefix"/lib/tenon/*/libjvm.so; do
  name=$(basename "${runtime%/*}")
  expect 0 Tenon "$prefix/bin/$name" -Xshare:on "${which_vm[@]}"
  expect 0 "runtime +$name.*heap +[0-9]+\.[0-9]+\.[0-9]+" "$prefix/bin/$name" -XX:+PrintComponents
  expect 0 '^0 of [1-9][0-9]* executable' "$prefix/bin/$name" -XX:-BackgroundCompilation \
    -XX:+IgnoreUnrecognizedVMOptions --enable-native-access=ALL-UNNAMED -cp "$root/tests/package/classes" WritableCode
done
expect 0 'Components.*Tenon' "$prefix/bin/tenon" -XX:+PrintComponents "${which_vm[@]}"
expect 0 '' "$prefix/bin/tenon-cds" verify "$prefix/lib/tenon/tenon/base.tsa"
for file in LICENSE NOTICE $(grep -oE '[a-z0-9.-]+\.txt' "$prefix/share/doc/tenon/NOTICE" | sed 's|^|licenses/|'); do
  [[ -s $prefix/share/doc/tenon/$file ]] || fail "the package has no $file"
done

home=$("$prefix/bin/tenon-jdk")
[[ $home == "$prefix/lib/tenon/tenon/jdk" ]] || fail "tenon-jdk printed $home"
# Tools tell homes apart by their real paths, and by these lines.
[[ $(realpath "$home"/{bin/java,release}) == "$home/bin/java"$'\n'"$home/release" ]] || fail "$home leads to the JDK"
changed=$(diff <(sort "$jdk/release") <(sort "$home/release") | sed -n 's/^\([<>]\) \(\w*\)=.*/\1\2/p' | xargs || true)
[[ $changed == '<IMPLEMENTOR >IMPLEMENTOR >IMPLEMENTOR_VERSION >JVM_VARIANT >JVM_VERSION' ]] || fail "release: $changed"
expect 0 "JVM_VERSION=\"$("$home/bin/java" Probe property:java.vm.version)\"" cat "$home/release"
expect 0 Tenon "$home/bin/java" -server "${which_vm[@]}"
expect 0 "$home" "$home/bin/java" Probe property:java.home
JAVA_HOME=$home expect 0 Tenon "$home/bin/java" Probe "child:$home/bin/java,Probe,property:java.vm.name"
JAVA_HOME=$home expect 0 Tenon "$prefix/bin/tenon" -Xshare:on "${which_vm[@]}"
expect 0 'runtime +tenon.*javac 25' "$home/bin/javac" -J-server -J-XX:+PrintComponents --version
expect 0 '' "$home/bin/javac" -d classes "$root/examples/Hello.java"
expect 0 '' "$home/bin/jar" --create --file hello.jar --main-class Hello -C classes .
expect 0 '^Hello' "$home/bin/java" -jar hello.jar
# The dumper is started through the folder, and must be the runtime that started it.
mini_home=$prefix/lib/tenon/tenon-mini/jdk
expect 0 '^Hello' "$home/bin/java" -XXaltjvm="${mini_home%/*}" -XX:ArchiveClassesAtExit=hello.tsa -jar hello.jar
expect 0 '^Hello' "$home/bin/java" -XXaltjvm="${mini_home%/*}" -Xshare:on -XX:SharedArchiveFile=hello.tsa -jar hello.jar
expect 0 'runtime +tenon-mini' "$mini_home/bin/java" -XX:+PrintComponents

# As on a machine whose JDK is somewhere else.
ln -sf /no/such/jdk/lib/libjli.so "$home/lib" && echo /no/such/jdk >"${home%/*}/jdk-home"
expect 1 'bin/tenon-jdk JDK' "$home/bin/javac" --version
expect 1 'is not there' "$prefix/bin/tenon-jdk"
mkdir -p old/lib && touch old/lib/libjli.so && echo 'JAVA_VERSION="21.0.1"' >old/release
expect 1 'old is JDK 21.0.1' "$prefix/bin/tenon-jdk" old
expect 1 'classes is not the home of a JDK' "$prefix/bin/tenon-jdk" classes
expect 0 "$home" "$prefix/bin/tenon-jdk" "$jdk"
expect 0 "$home" "$prefix/bin/tenon-jdk" "$home"
expect 0 Tenon "$home/bin/java" "${which_vm[@]}"
expect 0 Tenon "$prefix/bin/tenon" -Xshare:on "${which_vm[@]}"

# linked COMMAND: the components whose code is in the runtime, and then those that it lists.
parts='cds|evacuation|jit'
linked() {
  "$root/external/env/bin/llvm-readelf" --syms --demangle -W "${1%/bin/*}/lib/tenon/${1##*/}/libjvm.so" |
    sed -nE "s/.* FUNC .* [0-9]+ tenon::($parts)::.*/\1/p" | sort -u | xargs
  "$1" -XX:+PrintComponents | sed -nE "s/^  ($parts) +[0-9].*/\1/p" | xargs
}
bare=$(realpath "$root/tests/assembly/bare/bin/bare")
[[ $(linked "$prefix/bin/tenon") == $'cds evacuation jit\ncds evacuation jit' ]] || fail "$(linked "$prefix/bin/tenon")"
[[ $(linked "$prefix/bin/tenon-mini") == $'cds\ncds' ]] || fail "$(linked "$prefix/bin/tenon-mini")"
[[ -z $(linked "$bare") ]] || fail "$(linked "$bare")"
expect 1 'assembled without archives' "$bare" -Xshare:on "${which_vm[@]}"
expect 1 'assembled without archives' "$bare" -Xshare:dump
