#!/bin/bash
# The compiler's flags, and the limits on its work.
source tests/command/prelude.sh

cat >Hot.java <<'EOF'
public class Hot {
    static class Missing {}

    static int square(int x) {
        return x * x;
    }

    static int neverLinks() {
        try {
            return new Missing().hashCode();
        } catch (NoClassDefFoundError e) {
            return 1;
        }
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 30_000; i++) sum += square(i) + neverLinks();
        System.out.println("sum " + sum);
    }
}
EOF
"$jdk/bin/javac" Hot.java && rm Hot?Missing.class
hot() { "$tenon" -cp . -XX:-BackgroundCompilation "$@" Hot; }
compilations() { hot -XX:+PrintCompilation "${@:2}" | grep -cE " us .* bytes [a-z]+ +$1" || true; }
sum='sum 8999550035000'

expect 0 "Hot::square.*Hot::main @ [0-9]+.*$sum" hot -XX:+PrintCompilation
expect 0 'after values.*int mul v0 v0' hot -XX:+PrintIR -XX:CompileOnly='Hot::sq*'
expect 0 'deoptimize Hot::neverLinks: unresolved' hot -XX:+PrintDeoptimization
expect 0 "the code cache is full.*Hot::square.*$sum" hot -Xcomp -XX:ReservedCodeCacheSize=16k \
  -XX:+PrintCompilation
for flag in -XX:-{Inline,Speculate,UseCpuExtensions,UseOnStackReplacement} \
  -XX:SkipPasses={branches,values,loops,divisions,dead-code}; do
  expect 0 "$sum" hot -XX:CompileThreshold=10 -XX:+VerifyIR "$flag"
done

(($(compilations '' -Xint) == 0)) || fail "-Xint compiles"
(($(compilations '' -Xcomp -XX:CompileLimit=3) == 3)) || fail "CompileLimit is not obeyed"
(($(compilations Hot:: -XX:CompileExclude='Other::*,Hot::*') == 0)) || fail "CompileExclude is not obeyed"
count=$(compilations Hot::neverLinks)
((count > 0 && count < 15)) || fail "a method that always traps is compiled for ever"
