#include "vm/debugging/watcher.h"

#include <optional>
#include <utility>
#include <vector>

#include "classfile/bytecodes.h"
#include "classfile/variables.h"
#include "vm/classes/resolution.h"
#include "vm/core/mount.h"
#include "vm/debugging/breakpoints.h"
#include "vm/debugging/frames.h"
#include "vm/debugging/posting.h"
#include "vm/debugging/steering.h"
#include "vm/interpreter/watching.h"

namespace tenon::vm::debugging {
namespace {

using watching::Reason;

Activation TopOf(Thread& thread) {
  Activation top;
  JavaFrames frames(thread);
  frames.Next(top);
  top.frame = frames.last_frame();
  return top;
}

// While a virtual thread comes or goes, it is not clear whose events they are.
bool IsChangingThreads(const Thread& thread, const Method& method) {
  if (!thread.carrier) return true;
  if (thread.current == thread.carrier) return false;
  return VirtualThreadMount(thread) == nullptr ||
         method.holder->name->view() == "jdk/internal/vm/Continuation" ||
         method.name->view().starts_with("notifyJvmti");
}

std::optional<Height> HeightOfEarlyReturn(const Thread& thread) {
  std::optional<Height> height;
  ReadRecord(ThreadKey::RunningOn(thread), [&](const Record& record) {
    if (record.early_return) height = record.early_return->height;
  });
  return height;
}

bool IsToReturnEarly(Thread& thread) {
  const std::optional<Height> height = HeightOfEarlyReturn(thread);
  return height && *height == Stack::RunningOn(thread).height();
}

// 0 if no agent waits for any frame of the thread.
Height HeightIfAwaited(Thread& thread) {
  bool is_awaited = false;
  ReadRecord(ThreadKey::RunningOn(thread), [&](const Record& record) {
    for (const auto& [env, use] : record.uses) {
      is_awaited |= !use.frame_pops.empty();
    }
  });
  return is_awaited ? Stack::RunningOn(thread).height() : 0;
}

// Returns the environments that were waiting for the top frame to go.
std::vector<const Environment*> TakeFramePops(Thread& thread) {
  std::vector<const Environment*> waiting;
  const Height height = HeightIfAwaited(thread);
  if (height == 0) return waiting;
  EditRecord(ThreadKey::RunningOn(thread), [&](Record& record) {
    for (auto& [env, use] : record.uses) {
      if (use.frame_pops.contains(height)) waiting.push_back(env);
      use.frame_pops.erase(use.frame_pops.lower_bound(height),
                           use.frame_pops.end());
    }
  });
  return waiting;
}

// Returns the result again, as an object may have moved. `is_known` says that
// agents have heard of the exit, and have since chosen another result.
Slot PostExit(Thread& thread, bool is_thrown, Slot result,
              bool is_known = false) {
  Method* method = TopOf(thread).method;
  const BasicType type =
      is_thrown ? BasicType::kVoid : method->info->result_type;
  const bool is_hidden = IsChangingThreads(thread, *method);
  const bool is_object = type == BasicType::kReference;
  const Local object(thread, is_object ? result.As<Ref>() : nullptr);
  const auto value = [&] { return is_object ? Slot::Of(*object) : result; };
  agents::ForEachEnvironment([&](Environment& env) {
    if (is_hidden || is_known || !Wants(env, JVMTI_EVENT_METHOD_EXIT, thread)) {
      return;
    }
    const Slot given = value();
    PostTo<JVMTI_EVENT_METHOD_EXIT, jvmtiEventMethodExit>(
        env, thread, ThisThread(), method, is_thrown, TypedValue{type, &given});
  });
  // The agent may have decided to drop the frame, or to return something else.
  if (IsToReturnEarly(thread)) return value();
  for (const Environment* waiting : TakeFramePops(thread)) {
    auto& env = const_cast<Environment&>(*waiting);
    if (is_hidden || !Wants(env, JVMTI_EVENT_FRAME_POP, thread)) continue;
    PostTo<JVMTI_EVENT_FRAME_POP, jvmtiEventFramePop>(env, thread, ThisThread(),
                                                      method, is_thrown);
  }
  return value();
}

// A callback may redefine the class, so the frame is asked for its method anew.
// Returns whether it has posted the method's exit.
bool PostInstruction(Thread& thread, const Frame& frame, Reason reason) {
  const auto method = [&] { return frame.code()->method; };
  const jlocation location = frame.bci();
  if (!IsChangingThreads(thread, *method())) {
    if (reason == Reason::kEntered) {
      Post<JVMTI_EVENT_METHOD_ENTRY, jvmtiEventMethodEntry>(
          thread, ThisThread(), method());
      if (IsToReturnEarly(thread)) return false;
    }
    if (!watching::IsLinkingForStep() &&
        AnyWants(JVMTI_EVENT_SINGLE_STEP, thread)) {
      Post<JVMTI_EVENT_SINGLE_STEP, jvmtiEventSingleStep>(thread, ThisThread(),
                                                          method(), location);
    }
    agents::ForEachEnvironment([&](Environment& env) {
      if (watching::HasTrap(*frame.code(), frame.bci()) &&
          HasBreakpoint(env, *method(), frame.bci()) &&
          Wants(env, JVMTI_EVENT_BREAKPOINT, thread) &&
          !IsToReturnEarly(thread)) {
        PostTo<JVMTI_EVENT_BREAKPOINT, jvmtiEventBreakpoint>(
            env, thread, ThisThread(), method(), location);
      }
    });
  }
  const classfile::MethodInfo& info = *method()->info;
  if (!classfile::Instruction(info.code->bytecode, frame.bci()).IsReturn() ||
      IsToReturnEarly(thread)) {
    return false;
  }
  const int slots = classfile::SlotCount(info.result_type);
  PostExit(thread, /*is_thrown=*/false,
           slots == 0 ? Slot() : frame.sp().As<Slot>()[slots - 1]);
  return true;
}

// The parameters as they are now. One whose slot has been put to another use is
// zero.
std::vector<HeldValue> ArgumentsOf(const Frame& frame) {
  const Method& method = *frame.code()->method;
  const classfile::Variables variables(
      *method.info->code, {method.descriptor->view(), method.is_static()});
  std::vector<HeldValue> arguments(method.argument_slots);
  for (uint32_t i = 0; i < arguments.size(); ++i) {
    const BasicType type = variables.TypeAt(frame.bci(), i);
    if (type == variables.TypeAt(0, i)) {
      arguments[i] = HeldValue(type, frame.slot(i));
    }
  }
  return arguments;
}

// Nothing, if the top frame is to go on.
std::optional<Slot> ReturnEarly(Thread& thread, const Frame& frame,
                                bool is_exit_known) {
  const std::optional<Height> height = HeightOfEarlyReturn(thread);
  const Height top = height ? Stack::RunningOn(thread).height() : 0;
  if (!height || *height < top) return std::nullopt;
  const ThreadKey key = ThreadKey::RunningOn(thread);
  std::optional<Record::EarlyReturn> order;
  EditRecord(key, [&](Record& record) { order.swap(record.early_return); });
  if (!order || order->height != top) {
    return std::nullopt;  // That frame is gone.
  }
  if (const std::optional<uint32_t> bci = order->call_to_repeat) {
    TakeFramePops(thread);
    Record::Call call = {*bci, ArgumentsOf(frame)};
    EditRecord(
        key, [&](Record& record) { record.call_to_repeat = std::move(call); });
    return Slot();
  }
  const Slot result =
      PostExit(thread, /*is_thrown=*/false, order->result.Get(), is_exit_known);
  return IsToReturnEarly(thread) ? ReturnEarly(thread, frame, true) : result;
}

void ThrowIfTold(Thread& thread) {
  bool is_told = false;
  const ThreadKey key = ThreadKey::RunningOn(thread);
  ReadRecord(key, [&](const Record& record) {
    is_told = record.exception_to_throw.has_value();
  });
  if (!is_told || IsChangingThreads(thread, *TopOf(thread).method)) return;
  EditRecord(key, [&](Record& record) {
    if (const auto exception =
            std::exchange(record.exception_to_throw, std::nullopt)) {
      thread.exception = exception->object();
    }
  });
}

// Where the pending exception will be caught. Its method is null if nowhere.
JavaFrame FindHandler(Thread& thread) {
  const Local exception(thread, thread.TakeException());
  const auto catches = [&](Class* holder, uint16_t index) {
    const Class* type =
        index != 0 ? ResolveClass(thread, holder, index) : nullptr;
    thread.exception = nullptr;
    return index == 0 ||
           (type != nullptr && exception->klass()->IsSubtypeOf(type));
  };
  JavaFrame found;
  JavaFrames frames = JavaFrames::OfCurrent(thread);
  for (JavaFrame frame; found.method == nullptr && frames.Next(frame);) {
    if (frame.method->kind != Method::Kind::kBytecode) continue;
    for (const classfile::ExceptionHandler handler :
         frame.method->info->code->exception_table) {
      if (handler.Covers(frame.bci) &&
          catches(frame.method->holder, handler.catch_type_index)) {
        found = {frame.method, handler.handler_bci};
        break;
      }
    }
  }
  thread.exception = *exception;
  return found;
}

class EventWatcher final : public watching::Watcher {
 public:
  std::optional<Slot> BeforeInstruction(Thread& thread,
                                        Reason reason) override {
    const Frame frame = Frame::Top(thread);
    WaitWhileSuspended(thread);
    const bool is_exit_known = reason != Reason::kLinked &&
                               !IsToReturnEarly(thread) &&
                               PostInstruction(thread, frame, reason);
    const std::optional<Slot> result =
        ReturnEarly(thread, frame, is_exit_known);
    if (!result) ThrowIfTold(thread);
    Steer(thread);
    return result;
  }

  std::optional<uint32_t> TakeCallToRepeat(Thread& thread) override {
    std::optional<uint32_t> bci;
    const ThreadKey key = ThreadKey::RunningOn(thread);
    ReadRecord(key, [&](const Record& record) {
      if (!record.call_to_repeat) return;
      bci = record.call_to_repeat->bci;
      for (size_t i = 0;
           const HeldValue& argument : record.call_to_repeat->arguments) {
        thread.arguments[i++] = argument.Get();
      }
    });
    if (bci) {
      EditRecord(key, [](Record& record) { record.call_to_repeat.reset(); });
    }
    return bci;
  }

  bool MayCompileFrame(Thread& thread) override {
    const Height height = HeightIfAwaited(thread);
    bool is_awaited = false;
    ReadRecord(ThreadKey::RunningOn(thread), [&](const Record& record) {
      for (const auto& [env, use] : record.uses) {
        is_awaited |= use.frame_pops.contains(height);
      }
    });
    return !is_awaited;
  }

  void OnNativeEntry(Thread& thread) override {
    Method* method = TopOf(thread).method;
    if (IsChangingThreads(thread, *method)) return;
    Post<JVMTI_EVENT_METHOD_ENTRY, jvmtiEventMethodEntry>(thread, ThisThread(),
                                                          method);
  }

  Slot OnNativeExit(Thread& thread, Slot result) override {
    if (IsChangingThreads(thread, *TopOf(thread).method)) return result;
    return PostExit(thread, thread.has_exception(), result);
  }

  bool IsWatched(const Field& field) override {
    return debugging::IsWatched(field);
  }

  void OnFieldAccess(Thread& thread, const Field& field, Handle object,
                     const Slot* stored) override {
    auto* id = reinterpret_cast<jfieldID>(const_cast<Field*>(&field));
    const bool stores_object =
        stored != nullptr && field.type == BasicType::kReference;
    const Local stored_object(thread,
                              stores_object ? stored->As<Ref>() : nullptr);
    agents::ForEachEnvironment([&](Environment& env) {
      const Activation top = TopOf(thread);
      const Slot moved = Slot::Of(*stored_object);
      if (top.method == nullptr || IsChangingThreads(thread, *top.method)) {
        return;
      }
      if (stored == nullptr && HasWatch(env, field, FieldUse::kAccess) &&
          Wants(env, JVMTI_EVENT_FIELD_ACCESS, thread)) {
        PostTo<JVMTI_EVENT_FIELD_ACCESS, jvmtiEventFieldAccess>(
            env, thread, ThisThread(), top.method, jlocation{top.bci},
            field.holder, object, id);
      }
      if (stored != nullptr && HasWatch(env, field, FieldUse::kModification) &&
          Wants(env, JVMTI_EVENT_FIELD_MODIFICATION, thread)) {
        const char letter = field.type == BasicType::kReference
                                ? 'L'
                                : field.descriptor->view().front();
        PostTo<JVMTI_EVENT_FIELD_MODIFICATION, jvmtiEventFieldModification>(
            env, thread, ThisThread(), top.method, jlocation{top.bci},
            field.holder, object, id, letter,
            TypedValue{field.type, stores_object ? &moved : stored});
      }
    });
  }

  void OnThrow(Thread& thread) override {
    ThrowIfTold(thread);
    if (!AnyWants(JVMTI_EVENT_EXCEPTION, thread) ||
        IsChangingThreads(thread, *TopOf(thread).method)) {
      return;
    }
    const JavaFrame handler = FindHandler(thread);
    const Activation top = TopOf(thread);
    const Local exception(thread, thread.exception);
    Post<JVMTI_EVENT_EXCEPTION, jvmtiEventException>(
        thread, ThisThread(), top.method, top.location(), Handle(exception),
        handler.method, jlocation{handler.bci});
  }

  void OnCatch(Thread& thread, uint32_t handler_bci) override {
    Method* method = TopOf(thread).method;
    if (IsChangingThreads(thread, *method)) return;
    const Local exception(thread, thread.exception);
    Post<JVMTI_EVENT_EXCEPTION_CATCH, jvmtiEventExceptionCatch>(
        thread, ThisThread(), method, jlocation{handler_bci},
        Handle(exception));
  }

  void OnUnwound(Thread& thread) override {
    if (thread.watch != Thread::Watch::kNone) {
      PostExit(thread, /*is_thrown=*/true, Slot());
    }
  }

  bool WillReturnEarly(Thread& thread) override {
    return IsToReturnEarly(thread);
  }
};

}  // namespace

void InstallWatcher() {
  [[maybe_unused]] static const bool is_installed = [] {
    compiler::must_interpret = MustBeInterpreted;
    compiler::take_frame_changes = TakeFrameChanges;
    watching::watcher = new EventWatcher;
    BeginSteering();
    return true;
  }();
}

void UpdateWatcher(Thread* thread) {
  constexpr uint64_t kOfExceptions =
      agents::Bits(JVMTI_EVENT_EXCEPTION, JVMTI_EVENT_EXCEPTION_CATCH);
  uint64_t for_all = 0;
  uint64_t for_some = 0;
  agents::ForEachEnvironment([&](const Environment& env) {
    for_all |= env.events;
    for_some |= env.events | env.thread_events;
  });
  if ((for_some & kWatchedEvents) == 0 && watching::watcher == nullptr) return;
  InstallWatcher();
  if ((for_some & kOfExceptions) != 0) compiler::ReportExceptions(thread);
  watching::watcher.load()->sees_exceptions = (for_all & kOfExceptions) != 0;
  if (thread != nullptr) SteerAll(*thread);
}

void WatchIfWanted(Thread& thread) {
  if (watching::watcher != nullptr) Steer(thread);
}

}  // namespace tenon::vm::debugging
