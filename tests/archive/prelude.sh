# What the tests of archives share, beyond what those of the command do. Each has an empty cache,
# and an installed tree of its own, which it may damage.
source tests/command/prelude.sh
unset CLASSPATH

"$root/runtimes/install" "$tenon" installed
"$root/tools/cds/install" "$root/tools/cds/tenon-cds" installed
tenon=$PWD/installed/bin/tenon cds=$PWD/installed/bin/tenon-cds library=$PWD/installed/lib/tenon/tenon
classes=$root/tests/archive/classes
log=$TEST_TMPDIR/cds.log
export XDG_CACHE_HOME=$PWD/cache

# What the log says when each kind of archive is used.
from_base='Using [^:]*/base\.tsa'
from_cache='Using [^:]*/cache/tenon/'
from_classes='Using [^:]*/classes\.tsa'

# make_jar JAR ARGS: the size of the jar depends only on the sizes of its files.
make_jar() {
  "$jdk/bin/jar" -J-XX:TieredStopAtLevel=1 --create --no-compress --file "$@"
}

# rewrite FILE SOURCE: gives FILE the content of SOURCE, and keeps its inode, size and time.
rewrite() {
  local before
  before=$(stat -c '%i %s %y' "$1")
  touch -r "$1" "$2" && cat "$2" >"$1" && touch -r "$2" "$1"
  [[ $(stat -c '%i %s %y' "$1") == "$before" ]] || fail "$1 is visibly different"
}

# Prints the outcome of the command and its errors. A test may set `vm`, and `via` to a command
# that runs it.
observe() {
  outcome ${via:-} "${vm:-$tenon}" "$@"
  cat "$TEST_TMPDIR/stderr"
}

# logs PATTERN ARGS: the run does what `expected` holds, and its log has a match for PATTERN.
logs() {
  rm -f "$log"
  diff -a <(echo "$expected") <(observe "-Xlog:cds:file=$log" "${@:2}") | head -n 20 | cut -c1-300 ||
    fail "${*:2} differs from a cold boot (<)"$'\n'"$(<"$log")"
  [[ $(<"$log") =~ $1 ]] || fail "${*:2}: wanted /$1/ in the log:"$'\n'"$(<"$log")"
}

# cold STATUS ARGS: sets `expected` to the outcome with no archive, which must end with STATUS.
cold() {
  expected=$(observe -Xshare:off "${@:2}")
  grep -qax "exit status $1" <<<"$expected" || fail "${*:2}: $(tail -n 20 <<<"$expected")"
}

# Waits for the cache's writers, none of which may fail.
settle() {
  [[ $("$cds" wait) == *' 0 failed'* ]] || fail "a writer failed"
}

# twice PATTERN ARGS: two runs do what a cold one does. The first logs PATTERN, and the second
# starts from the cache.
twice() {
  cold "${status:-0}" "${@:2}"
  logs "$@"
  settle
  logs "$from_cache" "${@:2}"
}
