# async-profiler samples processor time, wall time, allocation and locks, and names inlined methods.
# Its converter reads a flight recording.
compile "$here"/../../recorder/{Subject,HotSpots,Checks}.java
"$JAVA_HOME/bin/jar" -xf "${jars%:*}" linux-x64

# profile OPTIONS PATTERN: whether some stack matches.
profile() {
  vm "-agentpath:$PWD/linux-x64/libasyncProfiler.so=start,$1,collapsed,file=stacks,loglevel=error" -cp ../classes Subject work >/dev/null
  echo "${1%%,*} $(grep -qE "$2" stacks && echo true || echo false)"
}
profile event=itimer,interval=1ms 'Subject.work;HotSpots.workFor;HotSpots.work;HotSpots.sixty'
profile event=wall,interval=1ms 'Subject.work;HotSpots.workFor;HotSpots.work;HotSpots.sixty'
profile event=alloc 'Subject.work;Subject.allocate;.*long\[\]'
profile event=lock 'Subject.enter'

vm -XX:StartFlightRecording:filename=work.jfr,settings=profile -cp ../classes Subject work >/dev/null
vm -jar "${jars#*:}" work.jfr work.collapsed >/dev/null
grep -q 'Subject.work[^;]*;HotSpots.workFor.*;HotSpots.sixty' work.collapsed && echo converted
