# Mission Control's parser reads a recording, and the repository of a process that was killed.
compile -cp "$jars" "$here/Main.java" "$here"/../../recorder/{Subject,HotSpots,Checks}.java
quiet=(-Xmx64m -Xlog:jfr+startup=off -cp ../classes)
vm "${quiet[@]}" -XX:StartFlightRecording:filename=whole.jfr,settings=profile Subject work

coproc SUBJECT { exec "$JAVA" "${flags[@]}" "${quiet[@]}" -XX:StartFlightRecording \
  -XX:FlightRecorderOptions:repository=repository Subject flush; }
pid=$SUBJECT_PID
read -ru "${SUBJECT[0]}"
{ kill -9 "$pid" && wait "$pid"; } 2>/dev/null || true

vm -cp "$jars:../classes" Main whole.jfr repository/*/*.jfr
