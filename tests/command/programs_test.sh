#!/bin/bash
# The ways to name a program: a class, a JAR, a module or a source file.
source tests/command/prelude.sh

mkdir lib
"$jdk/bin/jar" --create --file lib/probe.jar --main-class Probe -C "$CLASSPATH" .
"$jdk/bin/jar" --create --file lib/workloads.jar --no-compress -C "$root/benchmarks/workloads" .
like_java 0 -cp 'lib/*' Probe class:Hello
like_java 0 --class-path=missing:lib/probe.jar Probe property:java.class.path
like_java 0 -jar lib/probe.jar property:sun.java.command "" "two words" é€ -server @literal
like_java 1 -cp lib Probe
like_java 1 -jar lib/workloads.jar
like_java 1 -jar missing.jar
like_java 1 java.lang.Object
like_java 1 Probe class:Missing
expect 1 'Could not find or load main class Missing' "$tenon" Missing
echo 'not a class file' >Broken.class
expect 1 'ClassFormatError' "$tenon" -cp . Broken

mkdir '程序 é' && cp lib/workloads.jar '程序 é/библиотека 1.jar'
printf '%s\r\n' 'Main-Class: Probe' 'Class-Path: missing.jar библиотека%201.jar' 'Add-Opens: java.base/java.io' \
  'Enable-Native-Access: ALL-UNNAMED' >manifest.txt
"$jdk/bin/jar" --create --file '程序 é/app.jar' --manifest manifest.txt -C "$CLASSPATH" .
printf '%s\r\n' '-Da="один \' '    два 𝄞" # A comment' '-jar "程序 é/app.jar"' >'程序 é/启动.args'
like_java 0 '@程序 é/启动.args' property:a class:Hello open:java.io native

# The minor version 65535 marks a class that uses preview features.
cp -rL "$CLASSPATH" preview && chmod -R u+w preview
printf '\xff\xff' | dd of=preview/Probe.class bs=1 seek=4 conv=notrunc status=none
like_java 0 --enable-preview -cp preview Probe é
like_java 1 -cp preview Probe é

mkdir -p patch/java/util && echo 'package java.util; class Added {}' >patch/java/util/Added.java
"$jdk/bin/javac" --patch-module java.base=patch patch/java/util/Added.java
modules=$root/benchmarks/modules
like_java 0 -p "$modules" -m greeter.app/greeter.app.Main
for flag in -XX:ArchiveClassesAtExit -XX:SharedArchiveFile; do
  expect 0 . "$tenon" -Xshare:on "$flag=folders.tsa" -p "$modules" -m greeter.app/greeter.app.Main
done
like_java 0 --module-path "$modules" --add-opens java.base/java.lang=greeter.app --module=greeter.app/greeter.app.Main
like_java 0 --list-modules --limit-modules java.sql -p "$modules"
expect 0 "exports javax.sql" "$tenon" --describe-module java.sql
like_java 1 -p "$modules" -m missing/Main
like_java 0 -p "$modules" --add-modules greeter.api --add-reads greeter.api=ALL-UNNAMED Probe \
  class:greeter.api.Greeter module:greeter.app reads:greeter.api
like_java 0 --add-exports java.base/sun.nio.ch=ALL-UNNAMED --add-opens=java.base/java.io=ALL-UNNAMED \
  --add-opens java.base/java.net=ALL-UNNAMED --enable-native-access=ALL-UNNAMED Probe \
  exported:sun.nio.ch open:sun.nio.ch open:java.io open:java.net open:java.lang native
like_java 0 --limit-modules java.logging Probe module:java.logging module:java.sql
like_java 0 --patch-module java.base=patch Probe class:java.util.Added
like_java 0 -Xbootclasspath/a:lib/workloads.jar Probe class:Hello

like_java 0 "$root/tests/command/Probe.java" property:sun.java.launcher.mode é
expect 0 'Hello, world.*Java 25 on Tenon' "$tenon" "$root/examples/Hello.java"
printf '#!/usr/bin/env java\nvoid main() { IO.println("script"); System.exit(3); }\n' >script
like_java 3 --source 25 script
echo 'class Wrong { int x = ""; }' >Wrong.java
expect 1 'incompatible types' "$tenon" Wrong.java
