#!/bin/bash
# The three ways to sample: the flight recorder, AsyncGetCallTrace and perf.
source tests/command/prelude.sh
export CLASSPATH=$root/tests/recorder/classes
lowpause=$(realpath "$root/runtimes/tenon-lowpause/bin/tenon-lowpause")
interrupted=(-XX:-BackgroundCompilation -Djdk.virtualThreadScheduler.parallelism=1 --enable-native-access=ALL-UNNAMED
  Interrupted "$root/tests/recorder/libprofiler.so" 5000)

expect 0 passed "$tenon" -XX:-BackgroundCompilation HotSpots
expect 0 passed "$tenon" "${interrupted[@]}"
expect 0 passed "$lowpause" "${interrupted[@]}"
expect 0 '^1 queued' "$tenon" --enable-native-access=ALL-UNNAMED Deaf "$root/tests/recorder/libprofiler.so"

# A link in the map's place is not followed.
echo kept >linked
(ln -sf "$PWD/linked" "/tmp/perf-$BASHPID.map" && exec "$tenon" -XX:+PerfMapInlining -XX:-BackgroundCompilation HotSpots 1) &
wait $! || fail "it did not run with a map for perf"
expect 0 $'^kept\n$' cat linked
expect 0 '' grep -qE '^[0-9a-f]+ [0-9a-f]+ HotSpots::work.*->HotSpots::thirty->HotSpots::mix3->HotSpots::mix$' "/tmp/perf-$!.map"
rm -f "/tmp/perf-$!.map"
