// A profiler for Interrupted.java, which has a timer signal one thread; and the
// native methods of Deaf.java.

#include <dlfcn.h>
#include <jni.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <ctime>
#include <iterator>

namespace {

struct CallFrame {
  jint bci;
  jmethodID method;
};
struct CallTrace {
  JNIEnv* environment;
  jint count;
  CallFrame* frames;
};

constexpr int kDepth = 128;
constexpr int kMostTraces = 1 << 14;

struct Kept {
  jint count;
  std::array<CallFrame, kDepth> frames;
};

void (*get_call_trace)(CallTrace*, jint, void*);
JNIEnv* environment;
timer_t timer;
itimerspec interval;
std::atomic<bool> is_on;
std::atomic<int> signals;
std::array<Kept, kMostTraces> traces;  // The latest.

// The next signal is asked for only now, or a slow machine would do no more.
void OnSignal(int /*number*/, siginfo_t* /*info*/, void* context) {
  if (!is_on) return;
  Kept& kept = traces[signals % kMostTraces];
  CallTrace trace = {environment, 0, kept.frames.data()};
  get_call_trace(&trace, kDepth, context);
  kept.count = trace.count;
  ++signals;
  timer_settime(timer, 0, &interval, nullptr);
}

sigset_t RealTimeSignals() {
  sigset_t set;
  sigemptyset(&set);
  for (int number = SIGRTMIN; number <= SIGRTMAX; ++number) {
    sigaddset(&set, number);
  }
  return set;
}

}  // namespace

extern "C" {

JNIEXPORT void Java_Interrupted_start(JNIEnv* env, jclass /*holder*/,
                                      jint microseconds) {
  get_call_trace = reinterpret_cast<decltype(get_call_trace)>(
      dlsym(RTLD_DEFAULT, "AsyncGetCallTrace"));
  if (get_call_trace == nullptr) env->FatalError("no AsyncGetCallTrace");
  environment = env;
  struct sigaction action = {};
  action.sa_sigaction = OnSignal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGPROF, &action, nullptr);
  sigevent event = {};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGPROF;
  event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
  timer_create(CLOCK_MONOTONIC, &event, &timer);
  interval.it_value.tv_nsec = microseconds * 1000L;
  signals = 0;
  is_on = true;
  timer_settime(timer, 0, &interval, nullptr);
}

JNIEXPORT jint Java_Interrupted_count(JNIEnv* /*env*/, jclass /*holder*/) {
  return signals;
}

JNIEXPORT jintArray Java_Interrupted_stop(JNIEnv* env, jclass /*holder*/,
                                          jobject method,
                                          jobjectArray bottoms) {
  is_on = false;
  timer_delete(timer);
  jmethodID wanted = env->FromReflectedMethod(method);
  const auto is_bottom = [&](jmethodID id) {
    for (jsize i = 0; i < env->GetArrayLength(bottoms); ++i) {
      jobject bottom = env->GetObjectArrayElement(bottoms, i);
      const bool is_it = env->FromReflectedMethod(bottom) == id;
      env->DeleteLocalRef(bottom);
      if (is_it) return true;
    }
    return false;
  };
  jint counts[] = {std::min(signals.load(), kMostTraces), 0, 0, 0};
  for (int i = 0; i < counts[0]; ++i) {
    const auto& [count, frames] = traces[i];
    if (count <= 0) continue;
    ++counts[1];
    counts[2] += std::any_of(
        frames.begin(), frames.begin() + count,
        [wanted](CallFrame frame) { return frame.method == wanted; });
    counts[3] += count == kDepth || is_bottom(frames[count - 1].method);
  }
  jintArray result = env->NewIntArray(std::size(counts));
  env->SetIntArrayRegion(result, 0, std::size(counts), counts);
  return result;
}

JNIEXPORT void Java_Deaf_blockSignals(JNIEnv* /*env*/, jclass /*holder*/) {
  const sigset_t set = RealTimeSignals();
  sigprocmask(SIG_BLOCK, &set, nullptr);
}

JNIEXPORT jint Java_Deaf_takeSignals(JNIEnv* /*env*/, jclass /*holder*/) {
  const sigset_t set = RealTimeSignals();
  const timespec no_time = {};
  jint count = 0;
  while (sigtimedwait(&set, nullptr, &no_time) > 0) ++count;
  return count;
}

}  // extern "C"
