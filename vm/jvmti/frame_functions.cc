// The functions that concern stacks and their frames.

#include <span>
#include <vector>

#include "vm/debugging/frames.h"
#include "vm/debugging/methods.h"
#include "vm/debugging/stacks.h"
#include "vm/debugging/watcher.h"
#include "vm/jvmti/request.h"
#include "vm/jvmti/thread_states.h"
#include "vm/objects/known.h"

namespace tenon::vm::jvmti {
namespace {

using debugging::Activation;
using debugging::HeldValue;
using debugging::Stack;

jvmtiError VisitStack(const Request& request, jthread given,
                      FunctionRef<jvmtiError(const Stack&)> visit) {
  const ThreadArgument target(request, given);
  if (!target.is_valid()) return JVMTI_ERROR_INVALID_THREAD;
  return debugging::VisitStack(request.thread(), target, visit);
}

// Calls `act(Handle)`, which may have the thread watched.
jvmtiError Change(const Request& request, jthread given, const auto& act) {
  const ThreadArgument target(request, given);
  if (!target.is_valid()) return JVMTI_ERROR_INVALID_THREAD;
  debugging::InstallWatcher();
  return act(Handle(target));
}

// It may give one more than asked for, which shows that `first` was there.
std::vector<jvmtiFrameInfo> FramesOf(const Stack& stack, jint first,
                                     jint most) {
  std::vector<jvmtiFrameInfo> frames;
  stack.ForEachActivation([&](const Activation& each) {
    if (first-- > 0) return true;
    frames.push_back({debugging::GiveId(*each.method), each.location()});
    return std::ssize(frames) < most;
  });
  return frames;
}

jvmtiError GetStackTrace(const Request& request, jthread thread, jint start,
                         jint most, jvmtiFrameInfo* buffer, jint* count) {
  if (most < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  return VisitStack(request, thread, [&](const Stack& stack) {
    const jint first =
        start >= 0 ? start : static_cast<jint>(stack.height()) + start;
    const std::vector<jvmtiFrameInfo> frames = FramesOf(stack, first, most);
    if (first < 0 || (start > 0 && frames.empty())) {
      return JVMTI_ERROR_ILLEGAL_ARGUMENT;
    }
    *count = std::min(most, static_cast<jint>(frames.size()));
    std::copy_n(frames.begin(), *count, buffer);
    return JVMTI_ERROR_NONE;
  });
}

// The world is stopped. The result is one block, with the frames at its end.
jvmtiStackInfo* DescribeStacks(const Request& request,
                               std::span<const jthread> threads, jint most) {
  std::vector<jvmtiStackInfo> infos;
  std::vector<jvmtiFrameInfo> all_frames;
  for (jthread each : threads) {
    const Ref java_thread = jni::Resolve(each);
    jvmtiStackInfo& info = infos.emplace_back(jvmtiStackInfo{
        request.Give(java_thread), StateOfLifeless(java_thread), nullptr, 0});
    if (!debugging::IsAlive(java_thread)) continue;
    const Stack stack = Stack::Of(request.thread(), java_thread);
    const std::vector<jvmtiFrameInfo> frames = FramesOf(stack, 0, most);
    info.state = StateOf(stack, java_thread);
    info.frame_count = std::min(most, static_cast<jint>(frames.size()));
    all_frames.insert(all_frames.end(), frames.begin(),
                      frames.begin() + info.frame_count);
  }
  auto* block = static_cast<jvmtiStackInfo*>(AllocateOrExit(
      std::span(infos).size_bytes() + std::span(all_frames).size_bytes()));
  auto* next = reinterpret_cast<jvmtiFrameInfo*>(block + infos.size());
  std::ranges::copy(all_frames, next);
  for (jvmtiStackInfo& info : infos) {
    info.frame_buffer = std::exchange(next, next + info.frame_count);
  }
  std::ranges::copy(infos, block);
  return block;
}

jvmtiError GetAllStackTraces(const Request& request, jint most,
                             jvmtiStackInfo** result, jint* count) {
  if (most < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const StoppedWorld stopped(request.thread(), "GetStackTraces");
  std::vector<jthread> threads;
  for (const Ref each : PlatformThreads()) {
    threads.push_back(request.Give(each));
  }
  *result = DescribeStacks(request, threads, most);
  *count = static_cast<jint>(threads.size());
  for (jthread each : threads) jni::LocalReferences::Delete(each);
  return JVMTI_ERROR_NONE;
}

jvmtiError GetThreadListStackTraces(const Request& request, jint count,
                                    const jthread* threads, jint most,
                                    jvmtiStackInfo** result) {
  if (most < 0 || count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  for (jthread each : std::span(threads, count)) {
    if (!known::thread.HasInstance(jni::Resolve(each))) {
      return JVMTI_ERROR_INVALID_THREAD;
    }
  }
  const StoppedWorld stopped(request.thread(), "GetStackTraces");
  *result = DescribeStacks(request, std::span(threads, count), most);
  return JVMTI_ERROR_NONE;
}

jvmtiError GetFrameCount(const Request& request, jthread thread, jint* count) {
  return VisitStack(request, thread, [&](const Stack& stack) {
    *count = static_cast<jint>(stack.height());
    return JVMTI_ERROR_NONE;
  });
}

jvmtiError GetFrameLocation(const Request& request, jthread thread, jint depth,
                            jmethodID* method, jlocation* location) {
  if (depth < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  return VisitStack(request, thread, [&](const Stack& stack) {
    const std::vector<jvmtiFrameInfo> frames = FramesOf(stack, depth, 1);
    if (frames.empty()) return JVMTI_ERROR_NO_MORE_FRAMES;
    *method = frames.front().method;
    *location = frames.front().location;
    return JVMTI_ERROR_NONE;
  });
}

template <typename T>
constexpr BasicType kTypeOf = std::is_same_v<T, jobject> ? BasicType::kReference
                              : std::is_same_v<T, jint>  ? BasicType::kInt
                              : std::is_same_v<T, jlong> ? BasicType::kLong
                              : std::is_same_v<T, jfloat> ? BasicType::kFloat
                                                          : BasicType::kDouble;

template <typename T>
HeldValue Hold(T value) {
  if constexpr (std::is_same_v<T, jobject>) {
    return HeldValue(jni::Resolve(value));
  } else {
    return {kTypeOf<T>, Slot::Of(value)};
  }
}

template <typename T>
jvmtiError Read(const Request& request, jthread thread, jint depth, jint slot,
                T* result) {
  HeldValue value;
  const jvmtiError error = Change(request, thread, [&](Handle target) {
    return debugging::ReadLocal(request.thread(),
                                {target, depth, slot, kTypeOf<T>}, value);
  });
  if constexpr (std::is_same_v<T, jobject>) {
    *result = request.Give(value.object());
  } else {
    *result = value.Get().As<T>();
  }
  return error;
}

template <typename T>
jvmtiError GetLocal(const Request& request, jthread thread, jint depth,
                    jint slot, T* result) {
  return slot >= 0 ? Read(request, thread, depth, slot, result)
                   : JVMTI_ERROR_INVALID_SLOT;
}

jvmtiError GetLocalInstance(const Request& request, jthread thread, jint depth,
                            jobject* result) {
  return Read(request, thread, depth, debugging::kReceiver, result);
}

template <typename T>
jvmtiError SetLocal(const Request& request, jthread thread, jint depth,
                    jint slot, T value) {
  if (slot < 0) return JVMTI_ERROR_INVALID_SLOT;
  return Change(request, thread, [&](Handle target) {
    return debugging::WriteLocal(
        request.thread(), {target, depth, slot, kTypeOf<T>}, Hold(value));
  });
}

template <typename T>
jvmtiError ForceEarlyReturn(const Request& request, jthread thread, T value) {
  return Change(request, thread, [&](Handle target) {
    return debugging::ForceEarlyReturn(request.thread(), target, kTypeOf<T>,
                                       Hold(value));
  });
}

jvmtiError ForceEarlyReturnVoid(const Request& request, jthread thread) {
  return Change(request, thread, [&](Handle target) {
    return debugging::ForceEarlyReturn(request.thread(), target,
                                       BasicType::kVoid, {});
  });
}

jvmtiError PopFrame(const Request& request, jthread thread) {
  if (thread == nullptr) return JVMTI_ERROR_INVALID_THREAD;
  return Change(request, thread, [&](Handle target) {
    return debugging::PopFrame(request.thread(), target);
  });
}

jvmtiError NotifyFramePop(const Request& request, jthread thread, jint depth) {
  return Change(request, thread, [&](Handle target) {
    return debugging::NotifyFramePop(request.thread(), request.env, target,
                                     depth);
  });
}

jvmtiError ClearAllFramePops(const Request& request, jthread thread) {
  return Change(request, thread, [&](Handle target) {
    return debugging::ClearFramePops(request.thread(), request.env, target);
  });
}

}  // namespace

void AddFrameFunctions(FunctionTable& table) {
#define TENON_ADD(Name, type)                                      \
  table.GetLocal##Name = InVm<GetLocal<type>, Can::kAccessLocals>; \
  table.SetLocal##Name = InVm<SetLocal<type>, Can::kAccessLocals>; \
  table.ForceEarlyReturn##Name = InVm<ForceEarlyReturn<type>, Can::kReturnEarly>
  TENON_ADD(Object, jobject);
  TENON_ADD(Int, jint);
  TENON_ADD(Long, jlong);
  TENON_ADD(Float, jfloat);
  TENON_ADD(Double, jdouble);
#undef TENON_ADD
  table.ClearAllFramePops = InVm<ClearAllFramePops, Can::kSeeFramePops>;
  table.ForceEarlyReturnVoid = InVm<ForceEarlyReturnVoid, Can::kReturnEarly>;
  table.GetAllStackTraces = InVm<GetAllStackTraces>;
  table.GetFrameCount = InVm<GetFrameCount>;
  table.GetFrameLocation = InVm<GetFrameLocation>;
  table.GetLocalInstance = InVm<GetLocalInstance, Can::kAccessLocals>;
  table.GetStackTrace = InVm<GetStackTrace>;
  table.GetThreadListStackTraces = InVm<GetThreadListStackTraces>;
  table.NotifyFramePop = InVm<NotifyFramePop, Can::kSeeFramePops>;
  table.PopFrame = InVm<PopFrame, Can::kPopFrame>;
}

}  // namespace tenon::vm::jvmti
