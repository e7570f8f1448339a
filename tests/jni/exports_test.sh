#!/bin/bash
# Every function that the JDK's libraries import from a VM is exported, and those that have no body
# are exactly the ones that docs/compatibility.md lists. The VM has its own version of each native
# method that would be forwarded to one of them.
source tests/command/prelude.sh

# symbols CONDITION FILE...: the VM's functions among the dynamic symbols, by their section.
symbols() {
  "$root/external/env/bin/llvm-readelf" --dyn-syms "${@:2}" |
    awk "\$7 $1"' && $8 ~ /^(JVM|jio)_/ { sub(/@.*/, "", $8); print $8 }' | sort -u
}

symbols '== "UND"' "$jdk"/lib/*.so >imported
symbols '!= "UND"' "$library/libjvm.so" "$jdk/lib/libjava.so" >exported # That has jio_fprintf.
sed -nE 's/^TENON_UNBOUND\((\w+).*/\1/p' "$root/vm/jni/unbound_exports.cc" | sort >without_body
sed -n '/^## VM functions/,$p' "$root/docs/compatibility.md" | grep '^| ' | cut -d'|' -f3 |
  grep -oE '`\w+`' | tr -d '`' | sort >listed

(($(wc -l <imported) > 190)) || fail "only $(wc -l <imported) imports were found"
[[ -z $(comm -23 imported exported) ]] || fail "not exported: $(comm -23 imported exported)"
difference=$(diff without_body listed) || fail $'< has no body, > is listed\n'"$difference"

# "Java_java_lang_Runtime_gc GC", for each call from the first to the second, through its relocated word.
for part in --dynamic-reloc --disassemble; do "$root/external/env/bin/llvm-objdump" $part "$jdk/lib/libjava.so"; done |
  awk '$3 ~ /^JVM_/ { sub(/^0*/, "0x", $1); imports[$1] = substr($3, 5) }
    /^[0-9a-f]+ </ { caller = substr($2, 2, length($2) - 3) }
    caller ~ /^Java_/ && NF > 2 && $(NF - 1) in imports { print caller, imports[$(NF - 1)] }' | sort -u >calls
grep '^| Forwarded' "$root/docs/compatibility.md" | grep -oE '`\w+`' | tr -d '`' >forwarded
methods=$(grep -wFf forwarded calls | sed -E 's/(__| ).*//; s/.*_//' | sort -u)
(($(wc -l <<<"$methods") > 60)) || fail "only these forwarding methods were found: $methods"
tr '\0(' '\n\n' <"$library/libjvm.so" >texts
for method in $methods; do
  LC_ALL=C grep -qa "$method\$" texts || fail "the VM has no native method named $method"
done
