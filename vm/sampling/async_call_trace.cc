// AsyncGetCallTrace, which no specification has. Profilers find it by dlsym,
// and bring their own declarations of these types.

#include <jni.h>
#include <ucontext.h>

#include <algorithm>
#include <optional>

#include "vm/core/thread.h"
#include "vm/jni/method_ids.h"
#include "vm/sampling/interrupted_stack.h"

namespace tenon::vm::sampling {

struct CallFrame {
  jint bci;
  jmethodID method;
};

struct CallTrace {
  JNIEnv* environment;
  jint count;  // Or one of the failures.
  CallFrame* frames;
};

namespace {

constexpr jint kNativeBci = -3;

constexpr jint kNotWalkableOutsideJava = -4;
constexpr jint kUnknownInJava = -5;
constexpr jint kNoJavaThread = -8;

jint Fill(CallFrame* frames, size_t limit, const ucontext_t* context) {
  const Thread* thread = Thread::Current();
  if (thread == nullptr) return kNoJavaThread;
  if (context == nullptr) return kUnknownInJava;
  const auto put = [frames](size_t place, SampledFrame frame) {
    frames[place] = {frame.kind == SampledFrame::Kind::kNative
                         ? kNativeBci
                         : static_cast<jint>(frame.bci),
                     jni::IdOf(frame.method)};
  };
  if (const std::optional<Walk> walk =
          WalkInterruptedStack(*thread, *context, Address(), limit, put)) {
    return static_cast<jint>(walk->count);
  }
  return thread->state == Thread::State::kSafe ? kNotWalkableOutsideJava
                                               : kUnknownInJava;
}

}  // namespace

extern "C" JNIEXPORT void AsyncGetCallTrace(CallTrace* trace, jint depth,
                                            void* context) {
  trace->count = Fill(trace->frames, std::max(depth, 0),
                      static_cast<const ucontext_t*>(context));
}

}  // namespace tenon::vm::sampling
