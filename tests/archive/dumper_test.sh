#!/bin/bash
# Who gets an archive, when, and under which key; and what may be done to one that is in use.
source tests/archive/prelude.sh
source "$root/tests/archive/serving.sh"
entries() { find cache -name '*.tsa' 2>/dev/null | wc -l; }
has_entry() { (($(entries) == 1)); }

# A server that is killed has its archive.
serve "$tenon" -cp "$classes" Server
eventually has_entry
kill -KILL "$server" && wait "$server" 2>/dev/null || true
settle

# Overwriting changes nothing for those who use the file, with a lease on it or without.
entry=$(echo cache/tenon/*.tsa)
cp "$entry" good.tsa && cp "$entry" named.tsa
serve "$tenon" -Xshare:on -XX:SharedArchiveFile=named.tsa -cp "$classes" Server
cp "$library/classes.tsa" named.tsa
release
cp good.tsa named.tsa
serve "$tenon" -Xshare:on -XX:SharedArchiveFile=named.tsa -cp "$classes" Server 7>>named.tsa
: >named.tsa
release
for file in "$entry" "$library/base.tsa"; do
  cp "$file" good.tsa
  serve "$tenon" -Xint -cp "$classes" Server
  grep -qF "$file" "/proc/$server/maps" || fail "$file is not in use"
  : >"$file"
  release
  cp good.tsa "$file"
  "$cds" clean >/dev/null
done

# The first process of a container gets its archive, and is left with no child.
container=(unshare --map-root-user --pid --fork --mount-proc)
if "${container[@]}" true 2>/dev/null; then
  serve "${container[@]}" "$tenon" -cp "$classes" Server
  eventually has_entry
  settle
  is_childless() { ! pgrep -P "$(pgrep -P "$server")" >/dev/null; }
  eventually is_childless
  release
fi

# A cache that is removed stays so.
"$cds" clean >/dev/null
serve "$jdk/bin/java" -cp "$classes" Server cache/tenon
expect 3 Writing "$tenon" -Xlog:cds -cp "$classes" Application
mkdir -p -m 700 moved/tenon && ln cache/tenon/writers moved/tenon && rm -r cache
release
XDG_CACHE_HOME=$PWD/moved expect 0 '^0 written' "$cds" wait
[[ ! -e cache ]] || fail "the dumper made $(find cache)"

# A jar is known by what it holds. These stand for Surefire's, in two modules.
mkdir -p one/first two/second
booter() {
  local jar
  jar=$(mktemp -u 'booter XXXXXXXX.jar')
  printf 'Main-Class: Application\r\nClass-Path: %s/ file:%s/\r\n' "$1" "${classes// /%20}" >manifest
  make_jar "$jar" --manifest manifest
  expect 3 "$2" "$tenon" -Xlog:cds -jar "$jar" "$jar"
  rm "$jar"
  settle
}
booter one "$from_base"
booter two "$from_base"
booter one "$from_cache"
(($(entries) == 2)) || fail "two programs have $(entries) archives"

# Classes are found in a jar within a jar, in whatever folder.
mkdir -p inner/META-INF/versions/25 && cp "$classes/Library.class" inner/META-INF/versions/25
make_jar inner.jar -C inner .
"$jdk/bin/jar" --create --file 'outer é.jar' inner.jar
expect 0 'class Library' "$tenon" -XX:ArchiveClassesAtExit=nested.tsa -cp "$classes" Nested 'outer é.jar'
expect 0 '^Library.any' "$cds" list classes '--filter=^Library$' nested.tsa

# A server's second archive has the code of its first, which the server has freed since.
rm -r cache
serve "$tenon" -XX:-BackgroundCompilation -cp "$classes" TwoPhases
eventually has_entry
settle
release
settle
expect 0 'archived [^'$'\n'']*TwoPhases::early.*archived [^'$'\n'']*TwoPhases::late' \
  "$tenon" -XX:-BackgroundCompilation -XX:+PrintCompilation -cp "$classes" TwoPhases </dev/null
