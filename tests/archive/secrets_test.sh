#!/bin/bash
# Nothing that a program was given, or computed, reaches a file or the dumper.
source tests/archive/prelude.sh
source "$root/tests/archive/serving.sh"
mkdir app Jq7Wx-folder && cp "$classes"/Secrets* app
make_jar app.jar -C app .
top=$PWD

# holding WORD FILES: prints those that have it as text, as UTF-16, or as a number of either order.
holding() {
  local forms
  forms="$1|$(rev <<<"$1")|$(sed 's/./&\\x00/g; s/\\x00$//' <<<"$1")"
  LC_ALL=C grep -rlaP "$forms" "${@:2}" || true
}

# clean FILES
clean() {
  [[ -z $(holding Jq7Wx "$@") ]] || fail "a secret is in $(holding Jq7Wx "$@")"
}

# secretly ARGS: runs the program with a marked word in each place. Its log is the output.
secretly() {
  (cd Jq7Wx-folder && SECRET=Jq7Wxenv JAVA_TOOL_OPTIONS=-Djdk.secret=Jq7Wxjdk "$tenon" -Xlog:cds -XX:-BackgroundCompilation \
    -Dsecret=Jq7Wxpro -Djava.naming.security.credentials=Jq7Wxjav "$@" Secrets Jq7Wxarg <<<Jq7Wxinp 2>&1) >"$log" ||
    fail "$(<"$log")"
}

for path in "$top/app.jar" "$top/app"; do
  secretly -XX:ArchiveClassesAtExit="$top/exit.tsa" -cp "$path"
  secretly -XX:AOTMode=record -XX:AOTConfiguration="$top/run.profile" -XX:DumpLoadedClassList="$top/classes.txt" -cp "$path"
  secretly -XX:AOTMode=create -XX:AOTConfiguration="$top/run.profile" -XX:AOTCache="$top/app.aot" -cp "$path"
  secretly -Xshare:dump -XX:SharedClassListFile="$top/classes.txt" -XX:SharedArchiveFile="$top/list.tsa" -cp "$path"
  clean exit.tsa run.profile classes.txt app.aot list.tsa
  [[ $(holding Kp3Vy exit.tsa run.profile app.aot list.tsa | wc -l) == 4 ]] || fail "what is in the program's files was not stored"
  expect 0 'compiled code +[1-9]' "$cds" info exit.tsa
done

# The dumper is held up, with all that it was given.
find_dumper() {
  dumper=$(find /proc/[0-9]*/fd/4 -maxdepth 0 -lname "$top/cache/tenon/writers" 2>/dev/null | grep -v "/$server/") || true
  dumper=${dumper%/fd/4}
  [[ -n $dumper && $(<"$dumper/oom_score_adj") == 1000 ]]
}
mkdir -p -m 700 cache/tenon
serve "$jdk/bin/java" -cp "$classes" Server cache/tenon
secretly -cp "$top/app.jar" 7>Jq7Wx-open
eventually find_dumper
clean "$dumper"/{cmdline,environ,maps,fd/0,fd/3}
[[ $(readlink "$dumper"/cwd "$dumper"/fd/*) != *Jq7Wx* ]] || fail "the dumper has $(ls -l "$dumper"/{cwd,fd/})"
release
settle
clean cache
[[ -n $(holding Kp3Vy cache) ]] || fail "no archive was written"

# Classes that no archive can hold are no reason to write another.
secretly -Xint -cp "$top/app.jar"
[[ $(<"$log") =~ $from_cache.*archived,\ 0\ not && $(<"$log") != *Writing* ]] || fail "$(<"$log")"
