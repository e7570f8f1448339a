#!/bin/bash
# Every JVM_ and jio_ function that HotSpot exports is exported. The VM has its
# own version of each native method that libjava would forward to one that has no body.
source tests/command/prelude.sh

# symbols CONDITION FILE...: the VM's functions among the dynamic symbols, by their section.
symbols() {
  "$root/external/env/bin/llvm-readelf" --dyn-syms "${@:2}" |
    awk "\$7 $1"' && $8 ~ /^(JVM|jio)_/ { sub(/@.*/, "", $8); print $8 }' | sort -u
}

symbols '!= "UND"' "$jdk/lib/server/libjvm.so" >wanted
symbols '!= "UND"' "$library/libjvm.so" >exported
(($(wc -l <wanted) > 190)) || fail "only $(wc -l <wanted) exports were found"
[[ -z $(comm -23 wanted exported) ]] || fail "not exported: $(comm -23 wanted exported)"
# Nothing else can take the place of a host's function.
others=$("$root/external/env/bin/llvm-readelf" --dyn-syms "$library/libjvm.so" |
  awk '$1 ~ /^[0-9]+:/ && $7 != "UND" && $8 !~ /^((JNI|JVM|jio)_|AsyncGetCallTrace@)/ { print $8 }')
[[ -z $others ]] || fail "also exported: $others"

# "Java_java_lang_Runtime_gc GC", for each call from the first to the second, through its relocated word.
for part in --dynamic-reloc --disassemble; do "$root/external/env/bin/llvm-objdump" $part "$jdk/lib/libjava.so"; done |
  awk '$3 ~ /^JVM_/ { sub(/^0*/, "0x", $1); imports[$1] = substr($3, 5) }
    /^[0-9a-f]+ </ { caller = substr($2, 2, length($2) - 3) }
    caller ~ /^Java_/ && NF > 2 && $(NF - 1) in imports { print caller, imports[$(NF - 1)] }' | sort -u >calls
sed -nE '/only forwards/,/^$/s/^TENON_UNBOUND\((\w+).*/\1/p' "$root/vm/jni/unbound_exports.cc" >forwarded
methods=$(grep -wFf forwarded calls | sed -E 's/(__| ).*//; s/.*_//' | sort -u)
(($(wc -l <<<"$methods") > 50)) || fail "only these forwarding methods were found: $methods"
tr '\0(' '\n\n' <"$library/libjvm.so" >texts
for method in $methods; do
  LC_ALL=C grep -qa "$method\$" texts || fail "the VM has no native method named $method"
done
