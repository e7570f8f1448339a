#!/bin/bash
# Each feature of JDI, and a session of jdb, give HotSpot's transcript.
source tests/debugger/prelude.sh
debug() { transcript Debugger "$here/Debuggee.java" "$here/classes" "$@"; }

expected=$(debug "$jdk/bin/java")
[[ $expected == *'== finish'*'exit status 0' ]] || fail "HotSpot: $expected $(<"$TEST_TMPDIR/stderr")"

for runtime in "$tenon" "$lowpause"; do
  same "$runtime" "$(debug "$runtime" -Xshare:on)"
  same "$runtime, stressed" "$(debug "$runtime" -Xcomp -XX:+VerifyIR "${stress[@]}" -Dwarm=200)"
done
same interpreted "$(debug "$tenon" -Xint -Xshare:off -Dwarm=200)"

# The frames that were changed were compiled ones, beside the breakpoints of their callees.
same compiled "$(debug "$tenon" -XX:-BackgroundCompilation -XX:+PrintDeoptimization)"
for method in middle step; do
  grep -q "invalidated at Debuggee::$method " "$TEST_TMPDIR/stderr" || fail "$method was not compiled"
done

# The program's own archive has its classes ready, and its code.
for runtime in "$tenon" "$lowpause"; do
  own=${runtime##*/}.tsa
  expect 0 . "$runtime" "-XX:ArchiveClassesAtExit=$own" Debuggee alone
  same "its own archive, $runtime" "$(debug "$runtime" "-XX:SharedArchiveFile=$own" -Xshare:on)"
done

expected="exit status 0"$'\n'"> $(outcome "$jdk/bin/java" Busy alone)"
for runtime in "$tenon" "$lowpause"; do
  same "meddling, $runtime" "$(transcript Meddler "$here/Busy.java" "$runtime" -Xmn1m -XX:CompileThreshold=20 -XX:ThoroughThreshold=0)"
done

expected=$(transcript JdbSession "$jdk/bin/java")
[[ $expected == *'Breakpointhit'*'=46'*'exit status 0' ]] || fail "HotSpot: $expected $(<"$TEST_TMPDIR/stderr")"
for runtime in "$tenon" "$lowpause"; do
  same "jdb, $runtime" "$(transcript JdbSession "$runtime" -Xshare:on -XX:GCStressInterval=4999)"
done
