#!/bin/bash
# Gives the checker a right and a wrong name of each kind, and expects just the wrong ones back.
set -euo pipefail

jdk=$(<external/env/jdk-home)
classes=$PWD/tests/jdk_names/classes
cd "$TEST_TMPDIR"

cat >a.cc <<'END'
constexpr char kThread[] = "java/lang/Thread";  // "java/lang/InAComment"
constinit KnownClass right(kThread), wrong("java/lang/" "Thred");
constinit KnownField<Ref> name(kThread, "name");
constinit KnownField<Ref> gone(kThread, "nome");
constinit KnownField<int32_t> narrow(kThread, "tid");
constinit KnownMethod run(kThread, "run", "()V");
constinit KnownMethod changed(kThread, "run", "(Ljava/lang/Strung;)V");
void Clear(const char* any) {
  KnownField<Ref>(kThread, any).SetStatic(nullptr);
  for (const char* each : {"holder", "holdar"}) KnownField<Ref>(kThread, each);
  Call({kThread, "exit", "()V"}, {kThread, "exit", "()I"});
}
X(Error, "java/lang/") X(Errer, "java/lang/")
bool is_in_package = Has("java/util") || Has("java/utel/");
constexpr NativeEntry kMethods[] = {{"start0", f}, {"start1", f}, {"run", f}, {kName, f}};
constexpr NativeClass kClasses[] = {{kThread, kMethods}, {kThread, kElsewhere}};
bool is_special = name == "yield0" || name == "sleep9" || name == "unlisted";
enum class State { kNew = 0, kRunning = 3, kSuspended = 1 << 8 };
TENON_UNBOUND(Imported) TENON_UNBOUND(Stale)
JNIEXPORT void JVM_Defined() {}
END
echo a.cc >sources
printf '%s import\n' JVM_Imported JVM_Defined@version JVM_New >symbols
cat >intrinsics <<'END'
java/lang/Math abs (I)I
java/lang/Math abs (Z)Z
java/lang/String length ()I value [C
END
cat >loose <<'END'
[a.cc]
java/lang/Thread yield0 sleep9 join
java/lang/VirtualThread NEW=kNew RUNNING=kRunning SUSPENDED=kSuspended PARKED=kParked
[moved.cc]
java/lang/Thread run
END
cat >lacking <<'END'
[natives that nothing defines]
java/lang/Thread start0 yield0
END

status=0
"$jdk/bin/java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp "$classes" CheckNames \
  "$jdk" symbols sources intrinsics loose lacking >output || status=$?
((status == 1)) || { echo "exit status $status" && exit 1; }

# This VM lacks nearly everything, so only a few of the new items are compared.
awk '/^[^ ]*: / && (!/new among/ || /lang\/(Math\.abs|Thread\.(start0|yield0|holdsLock))/)' output | diff -u - <(cat <<'END'
a.cc:2: cannot read the next name: declare one at a time
a.cc:2: the JDK has no class java/lang/Thred
a.cc:4: the JDK has no field java/lang/Thread.nome
a.cc:5: java/lang/Thread.tid:J is not of the type int32_t
a.cc:7: the JDK has no method java/lang/Thread.run(Ljava/lang/Strung;)V
a.cc:7: the JDK has no class java/lang/Strung
a.cc:9: cannot read this name: use literals, or constants of this file
a.cc:10: the JDK has no field java/lang/Thread.holdar
a.cc:11: the JDK has no method java/lang/Thread.exit()I
a.cc:13: the JDK has no method java/lang/Errer.<init>()V
a.cc:13: the JDK has no method java/lang/Errer.<init>(Ljava/lang/String;)V
a.cc:14: the JDK has no package java/utel/
a.cc:15: the JDK has no native method java/lang/Thread.start1
a.cc:15: the JDK has no native method java/lang/Thread.run
a.cc:15: cannot read this entry: begin it with a literal
a.cc:16: cannot read this row: name a class, and an array of this file
a.cc:19: the JDK has no import of JVM_Stale
loose:2: the JDK has no member java/lang/Thread.sleep9
loose:2: a.cc has no literal "join"
loose:3: static java/lang/VirtualThread.RUNNING:I is 2, but kRunning is 3
loose:3: a.cc has no number kParked
a.cc:17: say in loose_names.txt what "unlisted" belongs to
loose:5: no runtime is made from moved.cc
vm/jni: the JDK's libraries import JVM_New, which Tenon does not export
jit/frontend/intrinsics: the JDK has no intrinsic java/lang/Math.abs(Z)Z
jit/frontend/intrinsics: the JDK has no field java/lang/String.value:[C
lacking:2: no longer among the natives that nothing defines: java/lang/Thread.start0
lacking: new among the intrinsic candidates that are not intrinsics: java/lang/Math.abs(D)D
lacking: new among the intrinsic candidates that are not intrinsics: java/lang/Math.abs(F)F
lacking: new among the intrinsic candidates that are not intrinsics: java/lang/Math.abs(J)J
lacking: new among the natives that nothing defines: java/lang/Thread.holdsLock
lacking: if that is as it should be, run ./dev bazel run //tests/jdk_names:record
END
)
