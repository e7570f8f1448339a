#!/bin/bash
# The command line, jcmd and the jfr tool. The tools run on Tenon too, which is quicker.
source tests/command/prelude.sh
export CLASSPATH=$root/tests/recorder/classes

tool() { "$jdk/bin/$1" "-J-XXaltjvm=$library" "${@:2}"; }

hear() { read -ru "$output" line && [[ $line == "$1" ]] || fail "the process said '$line', not '$1'"; }
start() {
  coproc SUBJECT { exec "$tenon" -Xmx64m -Xlog:jfr+startup=off "$@"; }
  pid=$SUBJECT_PID input=${SUBJECT[1]} output=${SUBJECT[0]}
  hear ready
}

expect 0 'jfr,startup.*Started recording 1' \
  "$tenon" -Xmx64m -XX:StartFlightRecording:filename=a.jfr,method-profiling=max Subject work
expect 0 'Chunks: 1.*jdk.ExecutionSample +[1-9].*test.Milestone +1 ' tool jfr summary a.jfr
expect 0 'word = "reached".*Subject.work\(\) line: [0-9]+' tool jfr print a.jfr
expect 0 'HotSpots.mix\(long\)' tool jfr view hot-methods a.jfr
expect 0 'Young Garbage Collection.*MB.*Old Garbage Collection' tool jfr view --width 160 gc a.jfr
expect 0 'Subject.allocate\(\) +[5-9][0-9]\.' tool jfr view allocation-by-site a.jfr
expect 0 'Subject.enter\(\) +1 ' tool jfr view contention-by-site a.jfr

expect 0 'maxage' "$tenon" -XX:StartFlightRecording:help -version
expect 1 'StartFlightRecording: .*nonsense' "$tenon" -XX:StartFlightRecording=settings=nonsense -version
expect 1 "FlightRecorderOptions: Unknown argument 'depth'" "$tenon" -XX:FlightRecorderOptions:depth=3 -version
expect 1 "'stackdepth=x' takes a number" "$tenon" -XX:FlightRecorderOptions=stackdepth=x -version
expect 1 'turned off' "$tenon" -XX:-FlightRecorder -XX:StartFlightRecording -version

start Subject serve
expect 0 'Started recording 1' tool jcmd "$pid" "JFR.start name='two words' disk=false"
printf w >&"$input" && hear worked
printf '%s\n' JFR.check 'JFR.configure stackdepth=3' "JFR.dump name=1 filename='$PWD/b.jfr'" \
  'JFR.stop name="two words"' 'JFR.stop --help' 'help JFR.configure' >commands
expect 0 'name=two words.*running.*Stack depth: 3.*Dumped recording.*Stopped recording.*Syntax.*Keys: repo' tool jcmd "$pid" -f commands
expect 1 'Could not stop recording "9"' tool jcmd "$pid" JFR.stop name=9
echo >&"$input"
wait "$pid" || fail "the process ended with status $?"
expect 0 'jdk.JavaMonitorEnter +1 .*test.Milestone +1 |test.Milestone +1 .*jdk.JavaMonitorEnter +1 ' tool jfr summary b.jfr

start -XX:StartFlightRecording "-XX:FlightRecorderOptions:repository=$PWD/repository" Subject flush
kill -9 "$pid"
wait "$pid" 2>/dev/null || true
expect 0 '^reached \[commitAndFlush, main\]' "$tenon" Subject salvage repository/*
expect 0 'Chunks: 1.*test.Milestone +1 ' tool jfr summary repository/*/*.jfr
expect 0 'word = "reached"' tool jfr print --events test.Milestone repository/*/*.jfr

# The same holds for a later chunk, and for a process that halts.
expect 7 '' "$tenon" -Xmx64m -XX:StartFlightRecording "-XX:FlightRecorderOptions:repository=$PWD/halted" Subject halt
expect 0 '' tool jfr assemble halted/* c.jfr
expect 0 'Chunks: 3.*test.Milestone +1 ' tool jfr summary c.jfr
