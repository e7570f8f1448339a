#!/bin/bash
# Archived code holds no value that the program computed, and gives way to code that does.
source tests/archive/prelude.sh
mkdir app && cp "$root"/tests/archive/hot_classes/Secrets* app
run=(-XX:-BackgroundCompilation -XX:ThoroughThreshold=0 -cp app Secrets)
from_archive=(-Xshare:on -XX:SharedArchiveFile=app.tsa)

# Four given bytes are in one archive in some hundreds by chance, so a leak is what shows for two keys.
found=()
for key in 1234567891 987654321; do
  export KEY=$key
  cold 0 "${run[@]}"
  logs '' -XX:ArchiveClassesAtExit=app.tsa "${run[@]}"
  found+=($("$tenon" "${run[@]}" app.tsa))
done
twice=$(printf '%s\n' "${found[@]}" | sort | uniq -d | xargs)
[[ $twice == LITERAL ]] || fail "the archives hold: $twice"

# The same code serves another key.
export KEY=1122334455
cold 0 "${run[@]}"
logs 'pieces used' "${from_archive[@]}" "${run[@]}"
expect 0 'archived +[0-9]+ bytes thorough Secrets::ofFields' \
  "$tenon" -XX:+PrintCompilation "${from_archive[@]}" "${run[@]}"

# refolds ARGS: a run that lasts compiles its method and its endless loop again.
refolds() {
  local line loop='' method=''
  coproc program { timeout 20 "$tenon" -XX:+PrintCompilation -Dstay=true "$@"; }
  local pid=$program_PID output input
  exec {output}<&"${program[0]}" {input}>&"${program[1]}"
  while [[ ! ($loop && $method) ]] && read -r line <&"$output"; do
    [[ $line != *'refolded Secrets::main @'* ]] || loop=1
    [[ $line != *'refolded Secrets::ofFields' ]] || method=1
  done
  [[ $loop && $method ]] || fail "$*: code that loads constants was left in service"
  echo >&"$input"
  cat <&"$output" >/dev/null
  wait "$pid" || fail "$*: exit status $?"
}
refolds -XX:ArchiveClassesAtExit=app.tsa "${run[@]}"
refolds "${from_archive[@]}" "${run[@]}"
