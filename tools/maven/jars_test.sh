#!/bin/bash
# Runs `jars` with a script for Maven, whose jars hold their own names.
set -euo pipefail
jars=$PWD/tools/maven/jars
cd "$TEST_TMPDIR"
mkdir bin
cat >bin/mvn <<'END'
#!/bin/bash
echo run >>"$TEST_TMPDIR/runs"
if [[ $* == *:list* ]]; then
  echo one-1.0.jar >"a jar.jar" && echo two-2-data.jar >two.jar
  printf '%s\n' 'The following files have been resolved:' "   org.a:one:jar:1.0:compile:$PWD/a jar.jar -- module one" \
    "   org.b:two:jar:data:2:runtime:$PWD/two.jar" >list
  exit
fi
grep -oP '<outputDirectory>\K\w+|<destFileName>\K[^<]+' pom.xml | while read -r folder && read -r file; do
  mkdir -p "$folder" && echo "$file" >"$folder/$file"
done
! grep -q absent pom.xml
END
chmod +x bin/mvn
PATH=$PWD/bin:$PATH

fail() {
  echo "FAILED at line ${BASH_LINENO[-2]}: $*" >&2
  exit 1
}

# Usage: refuses LINE_OF_A_LIST MESSAGE
refuses() {
  echo "$1" >bad
  ! "$jars" install bad refused 2>out || fail "it took $1"
  grep -qF -- "$2" out || fail "$(<out)"
  [[ ! -d refused || -z $(ls -A refused) ]] || fail "it left $(ls -A refused)"
}

one=$(sha256sum <<<one-1.0.jar | cut -c-64) two=$(sha256sum <<<two-2-data.jar | cut -c-64)
"$jars" pin org.a:one:1.0 >list
[[ $(sed 1d list) == "org.a:one:1.0 $one"$'\n'"org.b:two:2:data $two" ]] || fail "$(<list)"

# One run of Maven installs all, and then none is needed, even for a list saved on Windows.
: >runs
expected="$(pwd -P)/my jars/$one/one-1.0.jar:$(pwd -P)/my jars/$two/two-2-data.jar"
[[ $("$jars" install list "my jars") == "$expected" && -f ${expected%:*} && -f ${expected#*:} ]] || fail "not installed"
printf '\r\n%s' "$(sed 's/$/\r/' list)" >windows
[[ $("$jars" install windows "my jars") == "$expected" && $(<runs) == run ]] || fail "$(<runs)"

refuses "org.a:one:1.1 $one" "but bad pins $one"
refuses "org.a:absent:1 $one" "Maven could not fetch"
refuses "org.a:one:1.0" "bad gives no SHA-256 for org.a:one:1.0"
refuses "org.a:<one>:1.0 $one" "is not GROUP:ARTIFACT:VERSION"
