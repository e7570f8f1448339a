// A thread's JNIEnv, and the way from native code into the VM.

#ifndef TENON_VM_JNI_ENVIRONMENT_H_
#define TENON_VM_JNI_ENVIRONMENT_H_

#include <jni.h>

#include <vector>

#include "base/float_mode.h"
#include "vm/core/handle.h"
#include "vm/core/safepoints.h"
#include "vm/core/thread.h"
#include "vm/jni/references.h"
#include "vm/objects/objects.h"

namespace tenon::vm::jni {

inline constexpr jint kVersion = JNI_VERSION_24;

bool IsSupportedVersion(jint version);

// Makes the function table and the global references. Boot calls it once.
void Initialize();

struct Environment final : ThreadExtension, JNIEnv {
  // Made at first need. The thread is the current one, and is running.
  static Environment& Of(Thread& thread) {
    if (thread.extension == nullptr) MakeFor(thread);
    return *static_cast<Environment*>(thread.extension);
  }
  static Environment& Of(JNIEnv* env) {
    return *static_cast<Environment*>(env);
  }

  explicit Environment(Thread& owner);
  void VisitRoots(RootVisitor visit) override { locals.Visit(visit); }

  Thread& thread;
  LocalReferences locals;
  std::vector<Ref> critical_arrays;  // Pinned, so they need not be roots.

 private:
  TENON_RARELY_CALLED static void MakeFor(Thread& thread);
};

// The opposite of SafeScope: native code runs safe, and becomes running for as
// long as it needs the heap.
class RunningScope {
 public:
  explicit RunningScope(Thread& thread) : thread_(thread) {
    ReturnFromC(thread_);
  }
  explicit RunningScope(JNIEnv* env)
      : RunningScope(Environment::Of(env).thread) {}
  RunningScope(const RunningScope&) = delete;
  RunningScope& operator=(const RunningScope&) = delete;
  ~RunningScope() { thread_.BecomeSafe(); }

  Thread& thread() const { return thread_; }

  // A new local reference.
  template <typename T = jobject>
  T Give(Ref object) const {
    return static_cast<T>(Environment::Of(thread_).locals.Add(object));
  }
  jclass Give(const Class* klass) const {
    return klass != nullptr ? Give<jclass>(MirrorOf(klass)) : nullptr;
  }

 private:
  Thread& thread_;
};

// A RunningScope for a function that may throw or run Java. Careless native
// code calls these with an exception pending, which the VM's own functions
// would take for their failure; so it is set aside, and comes back unless a new
// one is thrown. The caller's floating-point mode is set aside too.
class ThrowingScope : public RunningScope {
 public:
  template <typename ThreadOrEnv>
  explicit ThrowingScope(ThreadOrEnv& caller)
      : RunningScope(caller), earlier_(thread(), thread().TakeException()) {}
  ~ThrowingScope() {
    if (!thread().has_exception()) thread().exception = *earlier_;
  }

 private:
  const StandardFloatScope standard_;
  const Local earlier_;
};

inline Class* ResolveClass(jclass klass) {
  return ClassOfMirror(Resolve(klass));
}

}  // namespace tenon::vm::jni

#endif  // TENON_VM_JNI_ENVIRONMENT_H_
