# What the tests of the command share. A test starts in an empty folder, with Probe on CLASSPATH,
# goes on after a failed check, and fails at its end.
set -euo pipefail
unset JAVA_HOME JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS

root=$PWD
jdk=$(<external/env/jdk-home)
tenon=$(realpath runtimes/tenon/bin/tenon)
library=${tenon%/bin/*}/lib/tenon/tenon
export LC_ALL=C.UTF-8 XDG_CACHE_HOME=/dev/null CLASSPATH=$root/tests/command/classes
mkdir "$TEST_TMPDIR/with space" && cd "$TEST_TMPDIR/with space"

failures=0
trap 'exit $(($? || failures))' EXIT

fail() {
  printf 'FAILED at line %s: %s\n\n' "${BASH_LINENO[-2]}" "$*"
  failures=$((failures + 1))
}

# Prints the command's standard output and then its status. Its errors go to the file `stderr`.
outcome() {
  local status=0
  "$@" </dev/null 2>"$TEST_TMPDIR/stderr" || status=$?
  echo "exit status $status"
}

# like_java STATUS ARGS: given ARGS, `java` exits with STATUS, and `tenon` does the same as `java`.
like_java() {
  local expected actual
  expected=$(outcome "$jdk/bin/java" "${@:2}")
  [[ $expected == *"exit status $1" ]] || fail "java ${*:2}: $expected $(<"$TEST_TMPDIR/stderr")"
  actual=$(outcome "$tenon" "${@:2}")
  [[ $actual == "$expected" ]] ||
    fail "${*:2}"$'\nHotSpot:\n'"$expected"$'\nTenon:\n'"$actual"$'\n'"$(<"$TEST_TMPDIR/stderr")"
}

# expect STATUS PATTERN COMMAND: COMMAND exits with STATUS, and prints a match for PATTERN.
expect() {
  local output
  output=$(outcome "${@:3}")
  [[ $output == *"exit status $1" && ${output%exit status*}$(<"$TEST_TMPDIR/stderr") =~ $2 ]] ||
    fail "${*:3}"$'\n'"wanted status $1 and /$2/, but got:"$'\n'"$output"$'\n'"$(<"$TEST_TMPDIR/stderr")"
}
