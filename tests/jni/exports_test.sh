#!/bin/bash
# Every function that the JDK's libraries import from a VM is exported, and those that have no body
# are exactly the ones that docs/compatibility.md lists.
source tests/command/prelude.sh

# symbols CONDITION FILE...: the VM's functions among the dynamic symbols, by their section.
symbols() {
  "$root/external/env/bin/llvm-readelf" --dyn-syms "${@:2}" |
    awk "\$7 $1"' && $8 ~ /^(JVM|jio)_/ { sub(/@.*/, "", $8); print $8 }' | sort -u
}

symbols '== "UND"' "$jdk"/lib/*.so >imported
symbols '!= "UND"' "$library/libjvm.so" >exported
sed -nE 's/^TENON_(UNBOUND|MISSING)\((\w+).*/\2/p' "$root/vm/jni/unbound_exports.cc" | sort >without_body
sed -n '/^## VM functions/,$p' "$root/docs/compatibility.md" | grep '^| ' | cut -d'|' -f3 |
  grep -oE '`\w+`' | tr -d '`' | sort >listed

(($(wc -l <imported) > 190)) || fail "only $(wc -l <imported) imports were found"
[[ -z $(comm -23 imported exported) ]] || fail "not exported: $(comm -23 imported exported)"
difference=$(diff without_body listed) || fail $'< has no body, > is listed\n'"$difference"
