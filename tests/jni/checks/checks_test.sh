#!/bin/bash
# -Xcheck:jni lets correct code be, and names each mistake. HotSpot judges each as gravely.
source tests/command/prelude.sh
export CLASSPATH=$root/tests/jni/checks/classes
ulimit -c 0
careless=(--enable-native-access=ALL-UNNAMED Careless "$root/tests/jni/checks/libcareless.so")
hotspot() { "$jdk/bin/java" -Xint -XX:+UseSerialGC -XX:-UsePerfData -Xcheck:jni "${careless[@]}" "$@"; }

like_java 0 -Xcheck:jni "${careless[@]}" correct library callbacks
expect 0 $'^correct 3001\n$' "$tenon" -XX:+CheckJNICalls -Xcomp -XX:GCStressInterval=4999 "${careless[@]}" correct
expect 0 $'^unchecked 1\npending 1\n$' "$tenon" "${careless[@]}" unchecked pending
# Asking whether a weak reference has been cleared does not keep a concurrent marking from clearing it.
expect 0 '^poll 1' "$root/runtimes/tenon-lowpause/bin/tenon-lowpause" -Xcheck:jni "${careless[@]}" poll

warns() {
  expect 0 "^WARNING in native method: GetArrayLength $2"$'\n\tat Careless.commit.*'"$1 1" "$tenon" -Xcheck:jni "${careless[@]}" "$1"
  expect 0 'WARNING|Warning' hotspot "$1"
}
warns unchecked 'is called without a check for an exception from CallObjectMethod'
warns pending 'is called with an exception pending'
warns critical 'is called inside a critical section'

ends() {
  expect 134 "FATAL ERROR in native method: $2" "$tenon" -Xcheck:jni "${careless[@]}" keep "$1" 2>/dev/null
  expect 134 '' hotspot keep "$1" 2>/dev/null
}
ends stale 'GetObjectClass is given a local reference .*Careless.commit'
expect 134 'CallObjectMethod is given a local reference' "$tenon" -Xcheck:jni "${careless[@]}" keep argument 2>/dev/null
ends deleted 'GetObjectClass is given a reference that has been deleted'
ends kind 'DeleteGlobalRef is given a reference of another kind'
ends null 'GetIntField needs an object, but is given null'
ends class 'GetSuperclass needs a java.lang.Class, but is given a Careless'
ends string 'GetStringLength needs a java.lang.String'
ends elements 'GetLongArrayElements needs an array of its own type, but is given a \[I'
ends field 'GetLongField does not suit the field Careless.number of type I'
ends static 'GetStaticIntField does not suit the field'
ends receiver 'CallObjectMethod is given a java.lang.String for Careless.describe'
ends throw 'ThrowNew cannot throw a Careless'
ends overrun 'ReleaseIntArrayElements finds that native code has written past'
ends release 'ReleaseStringUTFChars is given memory that its counterpart has not'
ends thread 'NewStringUTF is called on a thread that is not attached'
