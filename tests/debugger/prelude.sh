# What the debugger's tests share, beyond tests/command/prelude.sh.
source tests/command/prelude.sh
here=$root/tests/debugger
lowpause=$(realpath "$root/runtimes/tenon-lowpause/bin/tenon-lowpause")
export CLASSPATH=$here/classes
stress=(-XX:GCStressInterval=499 -XX:+VerifyHeap)

# transcript PROGRAM ARGS: a program that steers another, on HotSpot.
transcript() {
  outcome "$jdk/bin/java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC "$@"
}

# same NAME TRANSCRIPT: it is the one in `expected`.
same() {
  diff <(echo "$expected") <(echo "$2") || fail "$1: $(<"$TEST_TMPDIR/stderr")"
}
