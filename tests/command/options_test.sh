#!/bin/bash
# Options, the places that they come from, and what is said about bad ones.
source tests/command/prelude.sh

like_java 0 -Da=1 -Da=2 -Dempty= -Dbare '-Dé=x = y' Probe property:{a,empty,bare,é,unset}
like_java 0 Probe property:{java.home,sun.boot.library.path,java.vm.specification.{name,version},user.dir}
LC_ALL=C like_java 0 Probe property:{native,file,stdout}.encoding

printf '# A comment\r\n-Da="two words"\r\n-Db=c:\\d\r\nProbe property:a\r\n' >windows.args
like_java 0 @windows.args property:b
like_java 1 @missing.args
JAVA_TOOL_OPTIONS="-Da=tool  -Db='two words' -ea" like_java 0 -Da=line Probe property:{a,b} assertions:Probe
JDK_JAVA_OPTIONS='-Da=launcher -Db=launcher' like_java 0 -Da=line Probe property:{a,b}
JAVA_TOOL_OPTIONS=-Da=1 expect 0 'Picked up JAVA_TOOL_OPTIONS: -Da=1' "$tenon" Probe
JAVA_TOOL_OPTIONS=-Xnonsense expect 1 -Xnonsense "$tenon" Probe

for switches in "" -ea "-ea -da:Probe" -ea:... "-ea:java.sql..." "-ea:java... -da:java.sql.Date" -esa; do
  like_java 0 $switches Probe assertions:{Probe,java.sql.Date,java.sql.Time,java.util.BitSet}
done

like_java 0 --finalization=disabled Probe finalizable

# No archive may hide an option, or carry over what one run did.
like_java 0 --add-modules jdk.incubator.vector Probe module:jdk.incubator.vector
like_java 0 --add-modules ALL-DEFAULT --add-modules java.se Probe module:java.se
like_java 1 --add-modules missing Probe
expect 0 'root java.sql' "$tenon" --show-module-resolution Probe
expect 0 true "$tenon" -XX:ArchiveClassesAtExit=shadow.tsa Probe shadow
expect 0 java.base "$tenon" -Xshare:on -XX:SharedArchiveFile=shadow.tsa Probe class:javax.security.auth.callback.Callback

like_java 0 -Xms16m -Xmx64M -Xmn8m Probe allocate:40
like_java 1 -Xmx65536k Probe allocate:70
expect 0 '^(5[0-9]|6[0-4])'$'\n' "$tenon" -Xmx1g -Xmx64m Probe heap
like_java 0 -Xmx31g Probe allocate:1
small=$("$tenon" -Xint -Xss512k Probe depth) large=$("$tenon" -Xint -Xss8m Probe depth)
((large > 8 * small)) || fail "-Xss512k gives a depth of $small, and -Xss8m of $large"

expect 0 'Pause' "$tenon" -Xlog:gc -Xmx64m Probe allocate:{20,20,20,20}
expect 0 'java.lang.Object.*Probe' "$tenon" -verbose:class Probe
expect 0 'MaxHeapSize' "$tenon" -XX:+PrintFlagsFinal -version
like_java 0 -XX:+Nonsense -XX:+IgnoreUnrecognizedVMOptions Probe
like_java 0 -Xverify:all Probe é
expect 0 'version "25.*Tenon' "$tenon" -version
expect 0 '^openjdk 25.*Tenon' "$tenon" --version
expect 0 'Usage: ' "$tenon" --help
expect 1 'Usage: ' "$tenon"

expect 1 '-Xmx.*above the limit' "$tenon" -Xmx2049g Probe
for option in -nonsense --nonsense -Xnonsense -XX:+Nonsense -XX:Nonsense=1 -Xmx -Xmx12q -Xmx-1 -Xmx0 \
  -Xms1x -Xss1x -Xss1k -javaagent:agent.jar -XX:ParallelGCThreads=many -Xmx99999999999999999999g; do
  expect 1 "$(sed -E 's/^-XX:\+?//; s/=.*//' <<<"$option")" "$tenon" "$option" Probe
done
expect 1 'Xms|[Ii]nitial heap' "$tenon" -Xms2g -Xmx1g Probe
expect 1 'Xmx|heap' "$tenon" -Xmx1k Probe
