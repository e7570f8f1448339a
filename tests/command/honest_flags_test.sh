#!/bin/bash
# A flag that changes behaviour either works or is named in a warning.
source tests/command/prelude.sh

# The options that the warnings name, in one line.
warned() { "$tenon" "$@" Probe 2>&1 | sed -n 's/^Tenon warning: \(.*\) is not supported.*/\1/p' | paste -sd ' '; }
warns() { [[ $(warned "${@:2}") == "$1" ]] || fail "${*:2}"$'\n'"warns of '$(warned "${@:2}")', not of '$1'"; }

for option in -XX:{-UseCompactObjectHeaders,-CompactStrings,+PerfDataSaveToFile,+UseEpsilonGC,+AggressiveHeap} \
  -Xnoclassgc -verbose:module -Xlog:{exceptions,gc+ergo=trace} -XX:CompileCommand=blackhole; do
  warns "$option" "$option"
done
warns '-XX:hashCode -XX:AbortVMOnException' \
  -XX:{hashCode=2,AbortVMOnException=java.lang.Error}
warns '' -XX:{+UseCompactObjectHeaders,+PerfDisableSharedMem,NativeMemoryTracking=off,ObjectAlignmentInBytes=0x8,NewRatio=3} \
  -XX:{+,-}PrintCodeCache -Xlog:exceptions=off
warns '' -XX:+PrintCodeCache -XX:-PrintWarnings

# Whatever HotSpot has that promises an output or a check is Tenon's too, or gets its warning.
own=$("$tenon" -XX:+PrintFlagsInitial | awk '$3 == "=" { print $2 }')
mapfile -t promises < <("$jdk/bin/java" -XX:+Unlock{Diagnostic,Experimental}VMOptions -XX:+PrintFlagsFinal -version 2>/dev/null |
  awk '$1 == "bool" && $2 ~ /Print|Trace|Verify|Dump|Abort|^Log|^Show|Stat(s|istics)/ { print $2 }' |
  grep -vxF "$own" | grep -vxE 'Verify(Before|After)GC|ShenandoahVerify|(JavaMonitorsIn|Omit)StackTrace.*' | sed 's/^/-XX:+/')
((${#promises[@]} > 60)) || fail "HotSpot lists only ${#promises[@]} such flags"
warns "${promises[*]}" "${promises[@]}"

# Reading options.
like_java 0 -d64 --later=1 -XX:+IgnoreUnrecognizedVMOptions Probe property:a
like_java 1 -XX:{+,-}IgnoreUnrecognizedVMOptions -d64 Probe
like_java 0 -XX:+PrintVMOptions -XX:ActiveProcessorCount=0x3 Probe processors
printf '# A comment\r\nActiveProcessorCount=5 # and another\r\n+DisableExplicitGC\r\n' >bare.flags
expect 0 '^5' "$tenon" -XX:Flags=bare.flags Probe processors
for option in -XX:TieredStopAtLevel=0 -XX:-UseCompiler; do
  expect 0 '^interpreted' "$tenon" "$option" Probe property:java.vm.info
done

# The heap's size.
for options in '-Xmx1g -XX:MaxHeapSize=64m' '-XX:MaxHeapSize=1g -Xmx64m' -XX:MaxRAM={100m,248m,400m,1g} \
  '-XX:MaxRAM=200m -XX:MaxRAMPercentage=90' '-XX:MaxRAM=128m -XX:MinRAMPercentage=75' -XX:ErgoHeapSizeLimit=80m; do
  like_java 0 -XX:+UseG1GC $options Probe heap
done
expect 0 'InitialHeapSize += 134217728' "$tenon" -XX:MaxRAM=1g -XX:InitialRAMPercentage=12.5 -XX:+PrintFlagsFinal -version
expect 0 'G1HeapRegionSize += 1048576 .*G1ReservePercent += 0 ' "$tenon" -Xmx1g -XX:+UseG1GC -XX:+PrintFlagsFinal -version

# What happens unprompted, and flags that are set while the program runs.
lowpause=$root/runtimes/tenon-lowpause/bin/tenon-lowpause
for vm in "$tenon" "$lowpause"; do
  for option in -XX:{G1PeriodicGCInterval=100,ZCollectionInterval=0.1,GuaranteedGCInterval=100}; do
    expect 0 'Periodic.*garbage true' "$vm" -Xms64m -Xmx64m -Xlog:gc "$option" Quiet garbage
  done
  expect 0 'soft true' "$vm" -XX:SoftRefLRUPolicyMSPerMB=0 Quiet soft
done
expect 0 $'^100\n1000.5\ngarbage true' "$tenon" Quiet G1PeriodicGCInterval=100 G1PeriodicGCSystemLoadThreshold=1000.5 garbage
expect 0 'Concurrent Start\) \(System.gc' "$tenon" -XX:+ExplicitGCInvokesConcurrent -Xlog:gc Probe collect:2
[[ $("$tenon" -XX:+ExplicitGCInvokesConcurrent -Xlog:gc Probe collect:2) != *Full* ]] || fail "System.gc() stopped the program"
expect 0 'Trim native heap.*freed true' "$tenon" -XX:TrimNativeHeapInterval=50 -Xlog:trimnative Quiet freed
expect 0 'Trim native heap: .*\(-[0-9]+K\).trimmed true' "$tenon" Quiet trimmed
expect 0 'ownable synchronizers.*ReentrantLock.*#instances' "$tenon" -XX:+PrintConcurrentLocks Quiet PrintClassHistogram=true quit
expect 1 'Dumping heap to java_pid[0-9]+.hprof.gz.*created \[[1-9]' \
  "$tenon" -Xmx32m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpGzipLevel=1 Probe allocate:40
expect 0 '^JAVA PROFILE' bash -c 'gunzip java_pid*.hprof.gz && head -c 12 java_pid*.hprof'
expect 1 'HeapDumpGzipLevel must be from 0 to 9' "$tenon" Quiet HeapDumpGzipLevel=10

# Stops.
expect 0 '"CollectFull".*"Exit"' "$tenon" -Xlog:safepoint Probe collect:1
expect 0 '"InitMark".*"FinalMark".*"InitEvacuation"' "$lowpause" -Xlog:safepoint Probe collect:1
expect 0 '"SetFlag", Time since last: [0-9]+ ns, .*Total: [0-9]+ ns.*"ThreadDump"' \
  "$tenon" -Xlog:safepoint Quiet HeapDumpPath=a traces
for vm in "$tenon" "$lowpause"; do
  expect 0 'answered' "$vm" -Xlog:safepoint:stops.log Errands
  grep -q '"Exit"' stops.log || fail "no stop was logged"
  ! grep -E 'Trace|Dump|Bytes|Arena' stops.log || fail "asking about a thread stopped the world"
  expect 0 'answered' "$vm" -Xmx32m -XX:GCStressInterval=500 -XX:+VerifyHeap Errands
done
expect 0 'Pause Swap Cards [0-9.]+ms.*"SwapCards"' "$tenon" -XX:GCStressInterval=100 -Xlog:gc,safepoint Probe dropped:20
expect 0 'gc,age\] GC\(0\) - age +1: +[0-9]+ bytes' "$tenon" -Xmx64m -Xlog:gc+age=trace Probe allocate:{20,20,20,20}
[[ $("$tenon" -Xmx64m '-Xlog:gc*' Probe allocate:{20,20,20,20}) != *gc,age* ]] || fail "ages are logged without being asked for"
expect 0 'gc,heap' "$tenon" '-Xlog:heap*' Probe collect:1
