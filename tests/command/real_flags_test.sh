#!/bin/bash
# The flags that start scripts and container images give, logs, and what happens when memory runs out.
source tests/command/prelude.sh

like_java 0 -server -XX:ActiveProcessorCount=7 -XX:-UseContainerSupport Probe processors
expect 0 '^(12[0-8])'$'\n' "$tenon" -XX:MaxRAM=256m -XX:MaxRAMPercentage=50.0 -XX:InitialRAMPercentage=12.5 Probe heap
like_java 1 -XX:MaxDirectMemorySize=4m Probe direct:{2,5}
expect 1 'OutOfMemoryError: Metaspace' "$tenon" -XX:MaxMetaspaceSize=8m Probe kept:5000
expect 0 $'5000\n5000' "$tenon" -XX:MaxMetaspaceSize=8m Probe {dropped,cached}:5000
[[ $("$tenon" -Xint -XX:ThreadStackSize=512 Probe threaded) == "$("$tenon" -Xint -Xss512k Probe threaded)" ]] ||
  fail "-XX:ThreadStackSize is not -Xss"
[[ $("$tenon" -Xmx64m -XX:+PrintFlagsFinal -version 2>/dev/null | awk '$2 == "MaxHeapSize" { print $4, $6 }') == '67108864 {command' ]] ||
  fail "-XX:+PrintFlagsFinal does not have HotSpot's columns"
for flag in -XX:AutoBoxCacheMax=2000 -XX:MaxJavaStackTraceDepth={0,3,1400} -XX:-StackTraceInThrowable; do
  like_java 0 "$flag" --illegal-access=permit -XX:ActiveProcessorCount=-1 -XX:ThreadStackSize=1k Probe boxed:1000 traced:1500
done
expect 1 'java.ext.dirs is not supported' "$tenon" -Djava.ext.dirs=lib Probe
like_java 1 --sun-misc-unsafe-memory-access=maybe Probe
expect 0 'filecount' "$tenon" -Xlog:help
expect 0 '-XX:\+DisableExplicitGC .*-XX:MaxHeapSize=67108864' "$tenon" -XX:+PrintCommandLineFlags -Xmx64m -XX:+DisableExplicitGC Probe
printf '\xef\xbb\xbf-Da="two words"\r\n\r\n-XX:ActiveProcessorCount=3\r\n' >größe.options
expect 0 $'two words\n3' "$tenon" -XX:VMOptionsFile=größe.options Probe property:a processors
expect 1 'missing.options.*No such file' "$tenon" -XX:VMOptionsFile=missing.options Probe

# Whatever flag HotSpot lists is known, and may be given as HotSpot prints it.
mapfile -t all < <("$jdk/bin/java" -XX:+Unlock{Diagnostic,Experimental}VMOptions -XX:+PrintFlagsFinal -version 2>/dev/null |
  awk '$3 == "=" && $1 !~ /^ccstr/ { print $2, $4 }' | grep -v '^\(PrintFlagsFinal\|ActiveProcessorCount\|ConcGCThreads\) ' |
  sed -E 's/^(.*) true/-XX:+\1/; s/^(.*) false/-XX:-\1/; s/^([^-].*) /-XX:\1=/')
((${#all[@]} > 800)) || fail "HotSpot lists only ${#all[@]} flags"
expect 0 '^Tenon' "$tenon" "${all[@]}" Probe property:java.vm.name

tuning=(-XX:+UnlockExperimentalVMOptions -XX:G1HeapRegionSize=16M -XX:TieredStopAtLevel=1 -XX:-OmitStackTraceInFastThrow
  '-XX:CompileCommand=exclude,a/B::c' -XX:+ZGenerational -Xlog:safepoint=warning -Xdebug)
like_java 0 "${tuning[@]/*CompileCommand*/-Da=1}" Probe property:a
expect 0 'Ignored: -XX:G1HeapRegionSize=16M.*Ignored: -Xdebug.*Ignored: -Xlog:os' "$tenon" "${tuning[@]}" -Xlog:os -XX:+PrintIgnoredOptions Probe
expect 0 '^true' "$tenon" Probe recorder
expect 0 '^false' "$tenon" -XX:-FlightRecorder Probe recorder
expect 1 "Did you mean '\(\+/-\)ExitOnOutOfMemoryError'" "$tenon" -XX:+ExitOnOutOfMemoryErorr Probe
expect 1 "Did you mean 'G1HeapRegionSize=<value>'" "$tenon" -XX:g1heapregionsize=1m Probe
expect 1 'Improperly specified.*NewRatio=two' "$tenon" -XX:NewRatio=two Probe
expect 1 'TieredCompilation.* is a switch' "$tenon" -XX:TieredCompilation=1 Probe

# Logs.
expect 0 '' "$tenon" '-Xlog:gc*,gc+age=trace,safepoint:file="a: b.log":utctime,pid,tags:filecount=2,filesize=1k' Probe collect:30
expect 0 '^\[[0-9-]{10}T[0-9:.]{12}\+0000\]\[[0-9]+\]\[gc[a-z,]*\] GC\(' cat 'a: b.log'
expect 0 $'^a: b.log\na: b.log.0\na: b.log.1\nexit' bash -c 'ls a:*; echo exit'
"$tenon" -Xlog:gc:kept.log:none Probe collect:1 >/dev/null && "$tenon" -Xlog:class+load:kept.log Probe
expect 0 '^Using ' cat kept.log.0
expect 0 '\[info\]\[class,load\] Probe source: ' cat kept.log
echo earlier | tee service.log >single.log
"$tenon" -Xlog:gc:/dev/stdout:none -Xlog:gc:single.log:none:filecount=0 Probe collect:1 >>service.log
expect 0 '^earlier.Using .*collected' cat service.log
expect 0 '^Using ' cat single.log
expect 0 'Pause' "$tenon" -Xlog:gc -Xlog:gc*:file=both-%p.log Probe collect:1
expect 0 'gc,start' bash -c 'cat both-[0-9]*.log'
[[ $("$tenon" -Xlog:gc*,gc+start=off Probe collect:1) != *gc,start* ]] || fail "a later selection did not turn a log off"
expect 0 '^collected' "$tenon" -Xlog:gc -Xlog:disable -Xlog:all=warning:stderr:uptime,level,tags Probe collect:1
expect 0 'unloading class Probe' "$tenon" -Xlog:class+unload Probe dropped:1 collect:1
"$tenon" -Xloggc:old.log -XX:+PrintGCDetails Probe collect:1 >/dev/null
expect 0 'gc,start' cat old.log
expect 1 "Invalid tag 'clas'.*Did you mean 'class'" "$tenon" -Xlog:clas+load Probe
expect 1 "Invalid level 'loud'" "$tenon" -Xlog:gc=loud Probe
expect 1 "Invalid decorator 'colour'" "$tenon" -Xlog:gc::colour Probe
expect 1 "missing/gc.log.*No such file" "$tenon" -Xlog:gc:missing/gc.log Probe

# Classes from outside the runtime image.
mkdir -p 'patch é/java/util' appended
echo 'package java.util; public class Extra {}' >Extra.java
echo 'public class Appended {}' >Appended.java
"$jdk/bin/javac" "-J-XXaltjvm=$library" --patch-module java.base=. -d 'patch é' Extra.java
"$jdk/bin/javac" "-J-XXaltjvm=$library" -d appended Appended.java
like_java 0 --patch-module 'java.base=patch é' -Xbootclasspath/a:missing:appended Probe class:{java.util.Extra,Appended}

# Out of memory.
like_java 3 -Xmx32m -XX:+ExitOnOutOfMemoryError Probe allocate:{1,40}
expect 3 'Terminating.*Metaspace' "$tenon" -XX:MaxMetaspaceSize=8m -XX:+ExitOnOutOfMemoryError Probe kept:5000
mkdir dumps
expect 1 'Dumping heap to dumps/java_pid[0-9]+.hprof.*Heap dump file created' \
  "$tenon" -Xmx32m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=dumps Probe allocate:40
expect 0 '^JAVA PROFILE' bash -c 'head -c 12 dumps/*.hprof'
expect 3 'Unable to create missing/a.hprof.*Terminating' \
  "$tenon" -Xmx32m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=missing/a.hprof -XX:+ExitOnOutOfMemoryError Probe allocate:40
expect 1 $'\nsaw [0-9]+\nagain' "$tenon" -Xmx32m -XX:OnOutOfMemoryError={'echo saw %p','echo again'} Probe allocate:40
ulimit -c 0
expect 134 'Java heap space.*Tenon has crashed' "$tenon" -Xmx32m -XX:+CrashOnOutOfMemoryError -XX:ErrorFile=crash-%p.log Probe allocate:40
expect 0 'Native frames.*Probe.answer' bash -c 'cat crash-*.log'
