#include "vm/recorder/sampler.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/mutex.h"
#include "base/os_thread.h"
#include "vm/core/mount.h"
#include "vm/core/safepoints.h"
#include "vm/core/special_accesses.h"
#include "vm/recorder/allocations.h"
#include "vm/recorder/output.h"
#include "vm/recorder/record.h"
#include "vm/reflection/native_table.h"
#include "vm/sampling/interrupted_stack.h"
#include "vm/settings/messages.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm::recorder {
namespace {

// In each period. If more threads are running, they are chosen at random.
constexpr size_t kMostThreads = 8;

constexpr int64_t kLongestAnswer = 50 * kNanosecondsPerMillisecond;
constexpr int64_t kLongestHold = 5 * kNanosecondsPerMillisecond;
constexpr int64_t kRecheck = 2 * kNanosecondsPerMillisecond;
constexpr int64_t kLongestPeriod = 86'400 * kNanosecondsPerSecond;

constexpr std::string_view kRunnable = "STATE_RUNNABLE";

// The JDK takes SIGRTMAX - 2, and profilers SIGPROF.
int SamplingSignal() { return SIGRTMAX - 3; }

// False if the thread has ended.
bool HasSignalPending(int32_t os_id) {
  constexpr std::string_view kKey = "SigPnd:";
  const std::string path =
      "/proc/self/task/" + std::to_string(os_id) + "/status";
  std::FILE* status = std::fopen(path.c_str(), "re");
  if (status == nullptr) return false;
  uint64_t pending = 0;
  for (char line[256]; std::fgets(line, sizeof(line), status) != nullptr;) {
    if (!std::string_view(line).starts_with(kKey)) continue;
    pending = std::strtoull(line + kKey.size(), nullptr, 16);
  }
  std::fclose(status);
  return (pending >> (SamplingSignal() - 1) & 1) != 0;
}

// A question to one thread.
//
// A virtual thread's older frames may be frozen in the heap, which a handler
// cannot read. So it *holds* its thread while the sampler reads them.
struct Request {
  enum State : uint32_t {  // NOLINT(performance-enum-size): it is a futex.
    kIdle,
    kAsked,
    kWalking,
    kHeld,
    kReading,
    kAnswered,
  };

  bool Change(State from, State to) {
    uint32_t expected = from;
    return state.compare_exchange_strong(expected, to);
  }

  std::atomic<uint32_t> state = kIdle;
  std::atomic<const Thread*> target = nullptr;
  int32_t os_id = 0;

  // The answer. The trace comes with room for the frames.
  int64_t time = 0;
  std::optional<sampling::Walk> walk;
  Trace trace;
  Ref java_thread;
  Ref continuation;  // Of a virtual thread.
};

[[clang::no_destroy]] constinit std::array<Request, kMostThreads> requests;
constinit std::atomic<uint32_t> answers = 0;

constinit std::atomic<int64_t> java_period = 0;
constinit std::atomic<int64_t> native_period = 0;
constinit std::atomic<bool> is_started = false;
constinit Parker parker;

void Hold(Request& request) {
  const Deadline deadline = Deadline::After(kLongestHold);
  while (request.state == Request::kHeld && !deadline.HasPassed()) {
    FutexWait(request.state, Request::kHeld, deadline);
  }
  if (request.Change(Request::kHeld, Request::kAnswered)) return;
  while (request.state == Request::kReading) {
    FutexWait(request.state, Request::kReading);
  }
}

void Answer(const Thread& thread, const ucontext_t& context, Request& request) {
  const Mount* mount =
      thread.current != thread.carrier ? VirtualThreadMount(thread) : nullptr;
  std::vector<sampling::SampledFrame>& frames = request.trace.frames;
  request.time = MonotonicNanoseconds();
  request.walk.reset();
  if (thread.state == Thread::State::kRunning) {
    request.walk = sampling::WalkInterruptedStack(
        thread, context, mount != nullptr ? mount->fp : Address(),
        frames.size(), [&](size_t place, sampling::SampledFrame frame) {
          frames[place] = frame;
        });
    request.java_thread = thread.current;
    request.continuation = mount != nullptr ? *mount->continuation : nullptr;
  }
  const bool holds = mount != nullptr && request.walk &&
                     request.walk->was_in_bytecode &&
                     !request.walk->is_cut_short;
  request.state = holds ? Request::kHeld : Request::kAnswered;
  ++answers;
  FutexWake(answers);
  if (holds) Hold(request);
}

void OnSignal(int /*number*/, siginfo_t* /*info*/, void* context) {
  const int earlier = errno;
  const Thread* thread = Thread::Current();
  for (Request& request : requests) {
    if (thread == nullptr || request.target != thread ||
        !request.Change(Request::kAsked, Request::kWalking)) {
      continue;
    }
    Answer(*thread, *static_cast<const ucontext_t*>(context), request);
    break;
  }
  errno = earlier;
}

bool IsFirstOfVirtualThread(const Method& method) {
  return method.holder->name->view() == "jdk/internal/vm/Continuation" &&
         method.name->view() == "enter";
}

class Sampler {
 public:
  explicit Sampler(Thread& own) : own_(own) {}

  [[noreturn]] void Run() {
    for (int64_t java_due = 0, native_due = 0;;) {
      if (IsDue(java_period, java_due)) SampleJava();
      // Waking costs more than sampling, so the rarer kind goes along.
      const bool goes_along = java_period != 0 && java_period <= native_period;
      if (IsDue(native_period, native_due)) SampleNative();
      int64_t next = goes_along ? java_due : std::min(java_due, native_due);
      if (IsEnabled(Kind::kObjectAllocationSample)) {
        SteerAllocationSampling();
        next = std::min(next, MonotonicNanoseconds() + kSteeringPeriod);
      }
      RelieveStore(own_);
      const SafeScope safe(own_);
      parker.Park(next == INT64_MAX
                      ? Deadline::Never()
                      : Deadline::After(next - MonotonicNanoseconds()));
    }
  }

 private:
  // The intervals vary, or a program with a rhythm could keep in step.
  bool IsDue(int64_t period, int64_t& due) {
    if (period == 0) {
      due = INT64_MAX;
      return false;
    }
    const int64_t now = MonotonicNanoseconds();
    const bool is_due = due <= now;
    if (is_due || due > now + 2 * period) {
      due = (is_due ? std::max(due, now - 2 * period) : now) + period * 3 / 4 +
            std::uniform_int_distribution<int64_t>(0, period / 2)(random_);
    }
    return is_due;
  }

  size_t Below(size_t limit) {
    return std::uniform_int_distribution<size_t>(0, limit - 1)(random_);
  }

  void SampleJava() {
    std::erase_if(silent_, [](int32_t id) { return !HasSignalPending(id); });
    size_t seen = 0;
    ForEachThread([&](const Thread& each) {
      if (!each.carrier || each.state != Thread::State::kRunning ||
          silent_.contains(each.os_id)) {
        return;
      }
      const size_t place = ++seen <= kMostThreads ? seen - 1 : Below(seen);
      if (place >= kMostThreads) return;
      requests[place].target = &each;
      requests[place].os_id = each.os_id;
    });
    const std::span asked(requests.data(), std::min(seen, kMostThreads));
    for (Request& request : asked) {
      request.trace.frames.resize(trace_depth);
      request.state = Request::kAsked;
      if (syscall(SYS_tgkill, getpid(), request.os_id, SamplingSignal()) != 0) {
        request.Change(Request::kAsked, Request::kIdle);
      }
    }
    // A thread that waits for a processor answers once it has one.
    for (const Deadline deadline = Deadline::After(kLongestAnswer);;) {
      const uint32_t heard = answers;
      const bool gives_up = deadline.HasPassed() || own_.attendance.is_alerted;
      size_t open = 0;
      for (Request& request : asked) open += Settle(request, gives_up) ? 0 : 1;
      if (open == 0) return;
      FutexWait(answers, heard, Deadline::After(kRecheck));
    }
  }

  // Returns whether the request is over.
  bool Settle(Request& request, bool gives_up) {
    if (gives_up && request.Change(Request::kAsked, Request::kIdle)) {
      silent_.insert(request.os_id);
    }
    const bool is_held = request.Change(Request::kHeld, Request::kReading);
    if (!is_held && request.state != Request::kAnswered) {
      return request.state == Request::kIdle;
    }
    Trace& trace = request.trace;
    trace.frames.resize(request.walk ? request.walk->count : 0);
    trace.is_truncated = request.walk && request.walk->is_cut_short;
    if (is_held) {
      JavaFrames frozen =
          JavaFrames::Frozen(own_, LoadRoot(request.continuation));
      Extend(trace, frozen);
    }
    request.state = Request::kIdle;
    if (is_held) FutexWake(request.state);
    if (trace.frames.empty()) return true;
    trace.is_truncated |= request.continuation &&
                          !IsFirstOfVirtualThread(*trace.frames.back().method);
    const Ref java_thread = LoadRoot(request.java_thread);
    Record(Kind::kExecutionSample,
           {.end = request.time, .java_thread = java_thread},
           {java_thread, &trace, kRunnable});
    return true;
  }

  // A guess, for the thread may run on. Its stack stays while it is listed.
  bool MayBeInC(const Thread& thread) const {
    const Frame top = Frame::Top(thread);
    return top && top.pc() == Address(tenon_native_return) &&
           top.fp() > top.sp() && top.fp() < thread.stack_high &&
           !built_in_.contains(top.At<Method*>(Frame::kNativeMethodOffset));
  }

  void SampleNative() {
    size_t seen = 0;
    int64_t chosen = 0;
    ForEachThread([&](const Thread& each) {
      if (each.state != Thread::State::kSafe) return;
      const Ref carrier = LoadRoot(each.carrier);
      if (carrier && StatusOfThread(carrier) == ThreadStatus::kRunnable &&
          MayBeInC(each) && Below(++seen) == 0) {
        chosen = IdOfThread(carrier);
      }
    });
    if (seen == 0) return;
    SendErrand(own_, chosen, [this](Thread& target) {
      if (&target == Thread::Current()) return;  // It has come back.
      const Trace trace = TraceOf(target);
      if (trace.frames.empty()) return;
      const sampling::SampledFrame& top = trace.frames.front();
      if (top.kind != sampling::SampledFrame::Kind::kNative) return;
      if (FindBuiltInNative(top.method) != nullptr) {
        built_in_.insert(top.method);
        return;
      }
      const Ref java_thread = LoadRoot(target.current);
      Record(Kind::kNativeMethodSample, {.java_thread = java_thread},
             {java_thread, &trace, kRunnable});
    });
  }

  Thread& own_;
  // Threads that have yet to take a signal, and may have blocked it. They get
  // no more: each would be queued, against a limit for all of the user's
  // processes, and waiting for it would delay the others' samples.
  std::set<int32_t> silent_;
  // Native methods of the VM's own, in which a thread is safe only to wait.
  std::set<const Method*> built_in_;
  std::minstd_rand random_{
      static_cast<std::minstd_rand::result_type>(MonotonicNanoseconds())};
};

void Start() {
  struct sigaction action = {};
  action.sa_sigaction = OnSignal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  OsThread os_thread;
  if (sigaction(SamplingSignal(), &action, nullptr) != 0 ||
      !os_thread.Start(
          "JFR Sampler", [](void*) { Sampler(AttachOsThread()).Run(); },
          nullptr)) {
    is_started = false;
    Print(stderr,
          "Tenon warning: the system refused the flight recorder's sampler\n");
    return;
  }
  os_thread.Detach();
}

}  // namespace

void SetSamplingPeriod(Kind kind, int64_t milliseconds) {
  const int64_t period =
      std::clamp<int64_t>(milliseconds, 0,
                          kLongestPeriod / kNanosecondsPerMillisecond) *
      kNanosecondsPerMillisecond;
  (kind == Kind::kExecutionSample ? java_period : native_period) = period;
  SettingsOf(kind).is_enabled = period != 0;
  if (period != 0) WakeSampler();
}

void WakeSampler() {
  if (!is_started.exchange(true)) Start();
  parker.Unpark();
}

}  // namespace tenon::vm::recorder
