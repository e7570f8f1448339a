# What the long tests share that make many small checks. One goes on after a failed check, and fails at its end.
set -euo pipefail
unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS CLASSPATH
root=$PWD work=$(realpath "$(mktemp -d)") failures=0 users_cache=${XDG_CACHE_HOME:-}
export LC_ALL=C.UTF-8 XDG_CACHE_HOME=/dev/null
trap 'status=$?; chmod -R u+w "$work"; rm -rf "$work"; exit $((status || failures))' EXIT
cd "$work"

fail() {
  printf 'FAILED at line %s: %s\n\n' "${BASH_LINENO[-2]}" "$*"
  failures=$((failures + 1))
}

# expect STATUS PATTERN COMMAND: COMMAND exits with STATUS, and prints a match for PATTERN.
expect() {
  local output status=0
  output=$("${@:3}" 2>&1) || status=$?
  [[ $status == "$1" && $output =~ $2 ]] || fail "${*:3}"$'\n'"wanted status $1 and /$2/, but got $status:"$'\n'"$output"
}

# run_parts NAME...: runs the function part_NAME for each of them, or for those in PARTS.
run_parts() {
  local part
  for part in ${PARTS:-$*}; do
    echo "-- $part"
    "part_$part"
  done
}
