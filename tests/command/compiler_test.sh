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

# CompileCommand, in each of HotSpot's spellings.
printf '\xef\xbb\xbf# A comment\r\nquiet\r\n\r\nexclude Hot square (I)I  # and another\r\n' >commands
for option in -XX:CompileCommandFile=commands \
  -XX:CompileCommand={exclude,Exclude},Hot{::,.,\,}square -XX:CompileCommand='exclude,*ot.*quar*(I)' \
  -XX:CompileCommand={'exclude Hot::square,(I)I,true','option,Hot::square,bool,Exclude,true','compileonly,Hot.main'}; do
  (($(compilations Hot::square "$option") == 0 && $(compilations Hot::main "$option") > 0)) || fail "$option is not obeyed"
done
for command in 'exclude,Hot::square(J)J' exclude,Hot::square,false exclude,Hot::squar dontinline,Hot::square; do
  (($(compilations Hot::square -XX:CompileCommand="$command") > 0)) || fail "$command excludes"
done
for pattern in java/lang/String.hashCode java.lang.String::hashCode; do
  (($(compilations java.lang.String::hashCode -Xcomp -XX:CompileOnly="$pattern") > 0)) || fail "$pattern is not matched"
  (($(compilations java.lang.String::hashCode -Xcomp -XX:Compile{Only=java.lang.*,Command=exclude\,"$pattern"}) == 0)) ||
    fail "$pattern is not excluded"
done
inlines() { hot -XX:+PrintIR -XX:CompileOnly='Hot::*' "$@" | awk '/ us .* bytes / { main = /Hot::main/ } main && /int mul/ { found = 1 } END { exit !found }'; }
inlines || fail "a small method is not inlined"
inlines -XX:-Inline -XX:CompileCommand=inline,Hot::square || fail "inline is not obeyed"
for command in exclude dontinline; do
  ! inlines -XX:CompileCommand="$command,Hot::square" || fail "$command does not keep a method from being inlined"
done
expect 1 "Invalid CompileCommand 'exclude,Hot'" hot -XX:CompileCommand=exclude,Hot
expect 0 'CompileCommandFile=missing .*No such file' hot -XX:CompileCommandFile=missing
