#!/bin/bash
# A command of the JDK-shaped folder is called what it was started as, and no way in leads to HotSpot.
source tests/command/prelude.sh
export CLASSPATH=$root/tests/host/classes
"$root/runtimes/install" "$tenon" prefix
home=$(prefix/bin/tenon-jdk)

expect 0 "^java is $home/bin/java" "$home/bin/java" Guest name
expect 0 "Using [^:]*/base.tsa: .*booted heap" "$home/bin/java" -Xshare:on -Xlog:cds Guest name
echo -server >options
for choice in -server -client -J-server @options -XXaltjvm=server "-XXaltjvm=$jdk/lib/server"; do
  expect 0 "^Tenon in $home" "$home/bin/java" "$choice" Guest describe
done
expect 0 ^Tenon "$home/bin/java" -XXaltjvm="$library" -server Guest describe
JDK_JAVA_OPTIONS=-server JDK_ALTERNATE_VM=$jdk/lib/server LD_LIBRARY_PATH=$jdk/lib/server \
  expect 0 "^Tenon in $home" "$home/bin/java" Guest describe
expect 0 "^Tenon in $home" "$root/tests/host/host" "$home/lib/server/libjvm.so" describe \
  "-Djava.class.path=$CLASSPATH"
for library in $(cd "$home" && find -L . -name libjvm.so -o -name jexec); do
  [[ $home/$library -ef $home/../libjvm.so ]] || fail "the folder has $library"
done

# Each tool loads the main class that the JDK's own command names, but for the two that make images.
for command in "$jdk"/bin/*; do
  [[ $command != */java ]] || continue
  main=$(tr '\0' '\n' <"$command" | grep -aE '^(java|jdk)\.[a-z.]+/[A-Za-z.]+$')
  [[ $command != */jlink && $command != */jpackage ]] || main="tenon.linker.Linker ${command##*/}"
  expect 0 "java.vm.name = Tenon.*sun.java.command = $main" "$home/bin/${command##*/}" -J-server \
    -J-XshowSettings:properties -J--dry-run
done

# By default jshell evaluates in a second VM, which it drives through the debugger's agent.
printf '%s\n' 'System.out.println(6 * 7 + " on " + System.getProperty("java.vm.name"))' \
  'System.out.println(ProcessHandle.current().info().commandLine().get())' /exit >snippet.jsh
expect 0 '^42 on Tenon.*-agentlib:jdwp' "$home/bin/jshell" -J-Djava.util.prefs.userRoot=prefs snippet.jsh

# A tool that waits for its arguments.
mkfifo arguments
"$home/bin/javac" @arguments >/dev/null &
exec 3>arguments
[[ $(<"/proc/$!/comm") == javac && $(readlink "/proc/$!/exe") == "$home/bin/javac" ]] || fail "javac has another name"
echo --version >&3 && exec 3>&- && wait $!
