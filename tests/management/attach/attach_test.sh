#!/bin/bash
# The tools that attach.
source tests/management/attach/prelude.sh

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
expect 0 'Heap dump file created' tool jmap "-dump:gz=1,file=$PWD/heap.gz" "$pid"
expect 0 '^JAVA PROFILE 1.0.2' eval 'zcat heap.gz >unpacked && head -c 18 unpacked'
expect 0 'file created' tool jmap "-histo:file=$PWD/histogram.txt" "$pid"
expect 0 ' Patient$' eval 'grep -w Patient histogram.txt | tr -d \\n'
expect 0 'Unable to create.*No such file' tool jmap "-histo:file=$PWD/absent/histogram.txt" "$pid"
expect 0 'not enabled' tool jcmd "$pid" VM.native_memory
expect 0 'GC.heap_info.*Thread.print' tool jcmd "$pid" help
printf "# What's running\r\nVM.version\r\n" >commands.txt
expect 0 'Tenon version' tool jcmd "$pid" -f commands.txt
expect 1 'does not have VM.metaspace' tool jcmd "$pid" VM.metaspace
expect 1 "Unknown argument '-x'" tool jcmd "$pid" Thread.print -x
expect 1 'cannot be changed' tool jcmd "$pid" VM.set_flag MaxHeapSize 1
expect 0 'Tenon 2' "$tenon" Patient "$pid"
rm "/tmp/.java_pid$pid"
expect 0 'Metaspace' tool jcmd "$pid" GC.heap_info
stop

start
expect 0 'Agent: disabled' tool jcmd "$pid" ManagementAgent.status
expect 1 'AgentConfigurationError' tool jcmd "$pid" ManagementAgent.start
expect 1 "Unknown argument 'port=1'" tool jcmd "$pid" ManagementAgent.start port=1
expect 0 '^started' "$tenon" Patient "$pid" port
expect 0 'Agent: enabled.*remote.*Host +: 127.0.0.1' tool jcmd "$pid" ManagementAgent.status
expect 1 'already started' tool jcmd "$pid" ManagementAgent.start jmxremote.{host=127.0.0.1,port=0}
expect 0 '' tool jcmd "$pid" ManagementAgent.stop
expect 0 'Agent: disabled' tool jcmd "$pid" ManagementAgent.status
stop

# The patient takes a block of 32 MB at each byte of input but a line's end.
start -Xmx128m -XX:NativeMemoryTracking=summary
memory() { tool jcmd "$pid" VM.native_memory "$@"; }
expect 0 'Total: reserved=[0-9]+KB, committed=[0-9]+KB.*Java Heap \(reserved=131072KB.*classes #[1-9].*Thread \(reserved=[1-9].*GC \(reserved=[1-9]' memory
expect 0 'No baseline' memory summary.diff
expect 0 'Baseline taken' memory baseline
printf xx >&"$input" && read -ru "$output" && read -ru "$output"
expect 0 'Other \(reserved=64MB \+64MB, committed=64MB \+64MB\)[[:space:]]+\(blocks #[0-9]+ \+2\)' memory summary.diff scale=mb
expect 1 'does not support detail' memory detail
expect 1 'scale takes' memory scale=x
expect 1 'only one of' memory baseline summary
stop
expect 0 'Total: reserved.*Shared class space \(reserved=[1-9]' "$tenon" -XX:NativeMemoryTracking=summary -XX:+PrintNMTStatistics -version
expect 0 'detail adds to the summary is not supported' "$tenon" -XX:NativeMemoryTracking=detail -version
expect 1 'must be off, summary or detail' "$tenon" -XX:NativeMemoryTracking=all -version

start -XX:+DisableAttachMechanism
expect 1 'AttachNotSupported' tool jcmd -J-Dsun.tools.attach.attachTimeout=300 "$pid" VM.version
stop

start -Dcom.sun.management.jmxremote -XX:+StartAttachListener -Xrs
expect 0 'RMI TCP Accept' tool jstack "$pid"
stop
