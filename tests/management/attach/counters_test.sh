#!/bin/bash
# What jps and jstat read, and what becomes of it however the process ends.
source tests/management/attach/prelude.sh
ulimit -c 0

# eventually PATTERN COMMAND: counters are published late, and sampled.
eventually() {
  for _ in {1..300}; do
    [[ ! $("${@:2}" 2>&1) =~ $1 ]] || return 0
    sleep 0.1
  done
  expect 0 "$@"
}
# The columns of one kind, as NAME=VALUE.
columns() { tool jstat "$1" "$pid" | awk 'NR == 1 { split($0, names) } NR == 2 { for (i = 1; i <= NF; i++) printf " %s=%s", names[i], $i }'; }
order() { printf "$1" >&"$input" && read -ru "$output"; }
ends_with() {
  local status=0
  wait "$pid" || status=$?
  ((status == $1)) || fail "the process ended with status $status"
}

# A report is stuck on a full pipe until the alarm comes, 10 s later. The first command lets it go on, and must still
# find the process there. This runs beside the other checks.
mkfifo clogged
(
  exec 3<>clogged
  dd if=/dev/zero of=clogged bs=4096 oflag=nonblock 2>/dev/null || true
  echo c | "$tenon" -Xmx64m --enable-native-access=ALL-UNNAMED '-XX:OnError=head -c 32768 <&3; sleep 1' \
    '-XX:OnError=kill -0 %p && echo alive >outlasted' Patient 2>&3
) &>/dev/null &
stuck=$!

start -Xmx64m -Xmn8m -Dcolour=green
eventually hsperfdata counter_file
expect 0 "^600 $UID" stat -c '%a %u' "$(counter_file)"
expect 0 "(^|"$'\n'")$pid Patient [^"$'\n'"]*-Dcolour=green" "$jdk/bin/jps" -J-XX:TieredStopAtLevel=1 -v
expect 0 "(^|"$'\n'")$pid Patient" tool jcmd -l
expect 0 ' Jps' tool jps
expect 0 'Loaded=[1-9][0-9]{2,3} Bytes=[1-9]' columns -class
expect 0 'Compiled=[0-9]+ Failed=0 ' columns -compiler
expect 0 'EU=[1-9].* MU=[1-9].* FGC=0 ' columns -gc
order g
eventually ' O=[0-9]+\.[0-9]+ .* FGC=1 .* LGCC=System.gc' columns -gccause
for kind in gcutil gccapacity gcnew gcnewcapacity gcold gcoldcapacity gcmetacapacity; do
  expect 0 ' YGC=[0-9]+( |$)' columns "-$kind"
done
expect 0 'java.threads.live=[1-9].*sun.gc.collector.1.invocations=1'$'\n' tool jcmd "$pid" PerfCounter.print
stop
expect 1 'Could not attach' tool jstat -gc "$pid"

# The file of a killed process is removed by the next.
start -XX:PerfDataDelay=0
[[ $(counter_file) ]] || fail "there are no counters as main begins"
kill -KILL "$pid" && ends_with 137 2>/dev/null
expect 0 '' "$tenon" -XX:PerfDataDelay=0 -version
[[ ! $(counter_file) ]] || fail "a stale file was kept"

start -XX:PerfDataDelay=0 -Xmx64m -XX:+ExitOnOutOfMemoryError
printf o >&"$input" && ends_with 3
[[ ! $(counter_file) ]] || fail "the counters outlived a lack of memory"

start -XX:PerfDataDelay=0 --enable-native-access=ALL-UNNAMED -XX:ErrorFile=report.txt \
  '-XX:OnError=grep -c "^Tenon has" report.txt >first.%p' '-XX:OnError=kill -0 %p; echo $? 100%% >second' 2>/dev/null
printf c >&"$input" && ends_with 134 2>/dev/null
expect 0 $'^1\n0 100%\n$' cat "first.$pid" second
[[ ! $(counter_file) ]] || fail "the counters outlived a crash"

for flag in -XX:+PerfDisableSharedMem -XX:-UsePerfData; do
  start -XX:PerfDataDelay=0 "$flag"
  [[ ! $(counter_file) ]] || fail "$flag does not keep the counters back"
  expect 0 'Tenon version' tool jcmd "$pid" VM.version
  stop
done

tenon=$root/runtimes/tenon-lowpause/bin/tenon-lowpause start -Xmx64m
order g
eventually ' EU=- .* OU=[1-9].* CGC=[1-9]' columns -gc
stop

# A tool on Tenon reads HotSpot's counters.
tenon=$jdk/bin/java start -XX:+UseSerialGC -XX:TieredStopAtLevel=1
order g
expect 0 ' FGC=1 ' columns -gc
echo >&"$input" && ends_with 0
rm -f "/tmp/.java_pid$pid"

pid=$stuck ends_with 134
expect 0 alive cat outlasted
