#!/bin/bash
# Archived code is used where what it assumed still holds, and nowhere else.
source tests/archive/prelude.sh
hot=$root/tests/archive/hot_classes
mkdir app && cp "$hot"/Hot* app
printf '%s\n' 'Premain-Class: Hot' Can-Re{define,transform}'-Classes: true' >manifest
make_jar app.jar --manifest manifest -C app .
make_jar part.jar -C "$hot" Part.class
make_jar changed.jar -C "$root/tests/archive/changed_part" .
make_jar edited.jar -C "$root/tests/archive/edited_part" .
steady=(-XX:-BackgroundCompilation)
run=(-cp app.jar:part.jar Hot)

# installs METHODS ARGS: of Hot's methods that begin with "via", exactly these get archived code.
installs() {
  local got
  got=$("$tenon" -XX:+PrintCompilation "${@:2}" | sed -n 's/^ *archived .* Hot::via\([A-Za-z]*\)$/\1/p' | sort -u | xargs)
  [[ $got == "$1" ]] || fail "${*:2}: wanted archived code for '$1', but got '$got'"
}

# differs METHODS REASON ARGS: from the first run's archive, the outcome is that of a run with none.
differs() {
  cold 0 "${@:3}"
  logs "Using first.tsa.*$2" "${from_first[@]}" "${@:3}"
  installs "$1" "${from_first[@]}" "${@:3}"
}

cold 0 "${run[@]}"
logs "$from_base" "${steady[@]}" -XX:ArchiveClassesAtExit=first.tsa "${run[@]}"
from_first=("${steady[@]}" -Xshare:on -XX:SharedArchiveFile=first.tsa)
expect 0 'compiled code +[1-9][0-9]* pieces.*in the run before +[0-9]+ of' "$cds" info first.tsa

# The seed is another in every run, and the code loads it.
all='Flag Hierarchy Initializer Lambda Library Property Seed Vectors'
differs "$all" 'archived code, [1-9][0-9]* of [0-9]+ pieces used' "${run[@]}"
differs "$all" 'pieces used' -XX:+RelocateArchive -Xmx48m "${run[@]}"
differs "${all/ Library/}" 'a class differs' -cp app.jar:changed.jar Hot
differs "${all/ Library/}" 'a class differs' -cp app.jar:edited.jar Hot
differs "${all/ Library/}" 'a class differs' -javaagent:app.jar "${run[@]}"
differs "$all" 'pieces used' -Dfactor=4 "${run[@]}"
differs "${all/Flag /}" 'a constant differs' -Ddoubles=true "${run[@]}"
differs "${all/Hierarchy /}" 'a method is overridden' -Dsquares=0 "${run[@]}"
differs "$all" 'pieces used' -Dsquares=30000 "${run[@]}"
differs "${all/ Initializer/}" 'not (loaded|initialised|linked) yet' -Dlate=39000 "${run[@]}"
# An excluded method gets none, and nor does one that had inlined it.
differs "${all/ Vectors/}" 'pieces used' -XX:CompileCommand={quiet,exclude\,Hot::viaVectors} "${run[@]}"
differs "${all/ Library/}" 'a class differs' -XX:CompileCommand={quiet,exclude\,Part::scale} "${run[@]}"
differs '' 'none was asked for' -XX:-ArchiveCompiledCode "${run[@]}"
if grep -qw avx2 /proc/cpuinfo; then
  differs '' 'the processor lacks a feature' -XX:-UseCpuExtensions "${run[@]}"
fi

# A class is edited between two runs, in both of which an agent changes it.
for way in '' =redefine =retransform; do
  agent=-javaagent:app.jar$way
  expect 0 '' "$tenon" "${steady[@]}" -XX:ArchiveClassesAtExit=first.tsa "$agent" "${run[@]}"
  differs "${all/ Library/}" 'pieces used' "$agent" -cp app.jar:edited.jar Hot
done

# Another runtime has other barriers. It takes neither the archive nor a profile's code.
lowpause=$root/runtimes/tenon-lowpause/bin/tenon-lowpause
cold 0 "${run[@]}"
vm=$lowpause logs 'Not using first.tsa' -XX:SharedArchiveFile=first.tsa "${run[@]}"
expect 0 '' "$tenon" "${steady[@]}" -XX:ArchiveProfileAtExit=run.profile "${run[@]}"
expect 0 '' "$lowpause" -Xshare:dump -XX:ArchiveProfile=run.profile -XX:SharedArchiveFile=other.tsa
expect 0 'compiled code +0 pieces' "$cds" info other.tsa
vm=$lowpause logs '' "${steady[@]}" -XX:ArchiveClassesAtExit=first.tsa "${run[@]}"
tenon=$lowpause installs "$all" "${from_first[@]}" "${run[@]}"
vm=$lowpause logs 'pieces used' "${from_first[@]}" "${run[@]}"

# The cache improves for a few runs, and is then left alone.
for _ in 1 2 3; do
  logs '' "${run[@]}"
  settle
done
logs "$from_cache.*[1-9][0-9]* of [0-9]+ pieces used" "${run[@]}"
[[ $(<"$log") != *Writing* ]] || fail "the archive was written a fourth time"
