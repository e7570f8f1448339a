#!/bin/bash
# Choosing tenon-lowpause by HotSpot's flags, its archives, and its log.
source tests/command/prelude.sh
which_runtime=(-XX:+PrintComponents Probe heap)

"$root/runtimes/install" "$tenon" prefix
expect 0 'warning: -XX:\+UseZGC is ignored.*tenon-lowpause' prefix/bin/tenon -XX:+UseZGC Probe heap

"$root/runtimes/install" "$root/runtimes/tenon-lowpause/bin/tenon-lowpause" prefix
lowpause=prefix/bin/tenon-lowpause
for flag in -XX:+UseShenandoahGC -XX:+UseZGC; do
  expect 0 'runtime +tenon-lowpause' prefix/bin/tenon "$flag" "${which_runtime[@]}"
  [[ ! -s $TEST_TMPDIR/stderr ]] || fail "$flag: $(<"$TEST_TMPDIR/stderr")"
done
JAVA_TOOL_OPTIONS=-XX:+UseZGC expect 0 'runtime +tenon-lowpause' prefix/bin/tenon "${which_runtime[@]}"
expect 0 'runtime +tenon[^-]' prefix/bin/tenon -XX:+UseZGC -XX:-UseZGC "${which_runtime[@]}"
expect 0 'runtime +tenon[^-]' prefix/bin/tenon "${which_runtime[@]}" -XX:+UseZGC
expect 0 'runtime +tenon[^-]' "$lowpause" -XX:+UseG1GC "${which_runtime[@]}"
expect 1 'Multiple garbage collectors' prefix/bin/tenon -XX:+UseZGC -XX:+UseG1GC Probe

stock=("$jdk/bin/java" -XXaltjvm="$PWD/prefix/lib/tenon/tenon")
expect 0 'UseShenandoahGC is ignored.*asks for tenon-lowpause' "${stock[@]}" -XX:+UseShenandoahGC Probe heap

stress=(-Xshare:on -XX:+GCStressContinuously -XX:+VerifyHeap)
"$jdk/bin/jar" --create --file probe.jar -C "$CLASSPATH" .
expect 0 collected "$lowpause" "${stress[@]}" -XX:ArchiveClassesAtExit=probe.tsa -cp probe.jar Probe collect:2
expect 0 collected "$lowpause" "${stress[@]}" -XX:SharedArchiveFile=probe.tsa -cp probe.jar Probe collect:2

expect 0 collected "$lowpause" -Xcomp -XX:BarrierCountsFile=counts Probe collect:1 collect:1
expect 0 '[1-9][0-9]* parsed.* [1-9][0-9]* removed looking up, [1-9][0-9]* removed looking down' cat counts
expect 0 'no/counts: No such file' "$lowpause" -Xcomp -XX:BarrierCountsFile=no/counts Probe collect:1 collect:1

time='[0-9]+\.[0-9]+ms'
expect 0 "Pause Init Mark \(to safepoint $time\) $time.*Pause Final Mark.*Concurrent Cycle \(System.gc\(\)\)" \
  "$lowpause" -Xlog:gc Probe collect:1
expect 0 "Pause Full.*Allocation Stall \([0-9]+ bytes\) $time" \
  "$lowpause" -Xlog:gc -Xmx32m -XX:ConcGCThreads=0 Probe allocate:{20,20}
