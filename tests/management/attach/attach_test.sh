#!/bin/bash
# The JDK's tools attach to a process that this test starts. They run on Tenon too, which is quicker.
source tests/command/prelude.sh
export CLASSPATH=$root/tests/management/patient

tool() { "$jdk/bin/$1" "-J-XXaltjvm=$library" "${@:2}"; }

start() {
  # As a killed process with the same number would, this leaves a socket.
  coproc PATIENT { : >"/tmp/.java_pid$BASHPID" && exec "$tenon" -Djava.rmi.server.hostname=127.0.0.1 "$@" Patient; }
  pid=$PATIENT_PID input=${PATIENT[1]} output=${PATIENT[0]}
  read -ru "$output" line && [[ $line == ready ]] || fail "the process did not start"
}

stop() {
  echo >&"$input"
  wait "$pid" || fail "the process ended with status $?"
  [[ ! -e /tmp/.java_pid$pid ]] || fail "the socket was left behind"
}

start -Xmx64m -Dcolour=green
[[ ! -e /tmp/.java_pid$pid ]] || fail "it listens before it is asked to"
expect 0 'Tenon version' "$jdk/bin/jcmd" "$pid" VM.version
expect 0 "^600 $UID" stat -c '%a %u' "/tmp/.java_pid$pid"
expect 0 '"größe 𝄞" #.*BLOCKED.*waiting to lock <0x[0-9a-f]+> \(a Patient\).*- locked .*Found 1 deadlock' tool jstack "$pid"
expect 0 'Locked ownable synchronizers' tool jstack -l "$pid"
expect 0 ' 2 +[0-9]+  Patient'$'\n' tool jmap -histo:live "$pid"
expect 0 'colour=green.*MaxHeapSize=67108864.*java_command: Patient' tool jinfo "$pid"
expect 0 '' tool jinfo -flag +HeapDumpOnOutOfMemoryError "$pid"
expect 0 '-XX:\+HeapDumpOnOutOfMemoryError' tool jinfo -flag HeapDumpOnOutOfMemoryError "$pid"
expect 0 'Heap dump file created' tool jmap "-dump:live,file=$PWD/heap.hprof" "$pid"
expect 0 'Unable to create.*File exists' tool jcmd "$pid" "GC.heap_dump '$PWD/heap.hprof'"
expect 0 'Heap dump file created' tool jcmd "$pid" "GC.heap_dump -overwrite '$PWD/heap.hprof'"
expect 0 '^JAVA PROFILE 1.0.2' head -c 18 heap.hprof
expect 0 'GC.heap_info.*Thread.print' tool jcmd "$pid" help
printf "# What's running\r\nVM.version\r\n" >commands.txt
expect 0 'Tenon version' tool jcmd "$pid" -f commands.txt
expect 1 'does not have JFR.start' tool jcmd "$pid" JFR.start
expect 1 "Unknown argument '-x'" tool jcmd "$pid" Thread.print -x
expect 1 'cannot be changed' tool jcmd "$pid" VM.set_flag MaxHeapSize 1
expect 0 'Tenon 2' "$tenon" Patient "$pid"
rm "/tmp/.java_pid$pid"
expect 0 'Metaspace' tool jcmd "$pid" GC.heap_info
stop

start -XX:+DisableAttachMechanism
expect 1 'AttachNotSupported' tool jcmd -J-Dsun.tools.attach.attachTimeout=300 "$pid" VM.version
stop

start -Dcom.sun.management.jmxremote -XX:+StartAttachListener -Xrs
expect 0 'RMI TCP Accept' tool jstack "$pid"
stop
