#include "vm/debugging/frames.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "classfile/bytecodes.h"
#include "classfile/descriptor.h"
#include "classfile/liveness.h"
#include "classfile/variables.h"
#include "vm/core/mount.h"
#include "vm/core/special_accesses.h"
#include "vm/debugging/stacks.h"
#include "vm/debugging/steering.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"

namespace tenon::vm::debugging {
namespace {

using classfile::Instruction;

BasicType Widened(BasicType type) {
  const bool is_narrow =
      type != BasicType::kVoid && SizeOf(type) < sizeof(int32_t);
  return is_narrow ? BasicType::kInt : type;
}

// By name, as the class that a descriptor names may not be loaded.
bool Fits(const Class& klass, std::string_view descriptor) {
  if (klass.is_array() && descriptor.starts_with('[')) {
    return Fits(*klass.component, descriptor.substr(1));
  }
  const auto fits = [&](const Class* super) {
    return Fits(*super, descriptor);
  };
  return klass.Descriptor() == descriptor ||
         (!klass.is_primitive() &&
          ((klass.super != nullptr && fits(klass.super)) ||
           std::ranges::any_of(klass.interfaces, fits)));
}

bool HasSubroutines(const classfile::Code& code) {
  for (const Instruction each : classfile::Instructions(code.bytecode)) {
    if (each.IsJsr()) return true;
  }
  return false;
}

jvmtiError VisitHeldStack(Thread& current, Handle java_thread,
                          FunctionRef<jvmtiError(const Stack&)> visit) {
  return VisitStack(current, java_thread, [&](const Stack& stack) {
    const bool is_held = stack.thread() == &current || IsSuspended(stack.key());
    return is_held ? visit(stack) : JVMTI_ERROR_THREAD_NOT_SUSPENDED;
  });
}

struct Place {
  // That under which the changes to its compiled frame are kept.
  Height frame_height() const { return height + activation.inlined_depth; }

  const Stack& stack;
  const Activation& activation;
  Height height;
};

jvmtiError VisitActivation(Thread& current, Handle java_thread, jint depth,
                           FunctionRef<jvmtiError(const Place&)> visit) {
  if (depth < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  return VisitHeldStack(current, java_thread, [&](const Stack& stack) {
    const Height height = stack.height() - depth;
    jvmtiError result = JVMTI_ERROR_NO_MORE_FRAMES;
    jint left = depth;
    stack.ForEachActivation([&](const Activation& activation) {
      if (left == 0) result = visit({stack, activation, height});
      return left-- > 0;
    });
    return result;
  });
}

// What is known of a local variable at an instruction.
struct Declaration {
  std::string_view descriptor;  // Empty if the method has no table.
  // If not, it is in scope but has no value yet.
  bool is_kept = false;
};

jvmtiError Declare(const Activation& at, uint32_t slot, BasicType type,
                   Declaration& result) {
  const Method& method = *at.method;
  if (at.is_native() || HasSubroutines(*method.info->code)) {
    return JVMTI_ERROR_OPAQUE_FRAME;
  }
  const classfile::Code& code = *method.info->code;
  if (uint64_t{slot} + classfile::SlotCount(type) > code.max_locals) {
    return JVMTI_ERROR_INVALID_SLOT;
  }
  const auto table = code.debug_tables().local_variables;
  for (const classfile::LocalVariable variable : table) {
    if (variable.slot == slot &&
        at.bci - variable.start_bci < variable.length) {
      result.descriptor =
          method.holder->pool().Utf8At(variable.descriptor_index);
    }
  }
  const classfile::Variables variables(
      code, {method.descriptor->view(), method.is_static()});
  BasicType actual = variables.TypeAt(at.bci, slot);
  result.is_kept = actual == type &&
                   classfile::Liveness(code, &variables).IsLive(at.bci, slot);
  if (!result.descriptor.empty()) {
    actual = Widened(classfile::TypeOf(result.descriptor));
  } else if (actual == BasicType::kVoid ||
             (actual == type && !result.is_kept)) {
    return JVMTI_ERROR_INVALID_SLOT;
  }
  return actual == type ? JVMTI_ERROR_NONE : JVMTI_ERROR_TYPE_MISMATCH;
}

HeldValue Hold(BasicType type, Slot value) {
  return type == BasicType::kReference ? HeldValue(LoadRoot(*value.reference()))
                                       : HeldValue(type, value);
}

// Nothing, if it is an object that has yet to be made.
std::optional<Slot> ReadCompiled(const Place& place, uint32_t slot) {
  const int depth = place.activation.inlined_depth;
  std::optional<Slot> written;
  Ref objects;
  ReadRecord(place.stack.key(), [&](const Record& record) {
    const auto changes = record.changes.find(place.frame_height());
    if (changes == record.changes.end()) return;
    objects = changes->second.objects.object();
    const auto write = changes->second.writes.find({depth, slot});
    if (write != changes->second.writes.end()) written = write->second.Get();
  });
  return written
             ? written
             : compiler::LocalOf(place.activation.frame, depth, slot, objects);
}

// Null if the heap is full.
Ref NewObjects(Thread& thread,
               const std::vector<compiler::AbsentObject>& absent) {
  const auto count = static_cast<int32_t>(absent.size());
  const Local objects(thread,
                      NewArrayOf(thread, known::object.IfLoaded(), count));
  for (int32_t i = 0; objects && i < count; ++i) {
    const Ref object = TryNew(thread, absent[i].klass, absent[i].length);
    if (!object) return nullptr;
    SetElement(*objects, i, object);
  }
  return *objects;
}

bool AreFor(Ref objects, const std::vector<compiler::AbsentObject>& absent) {
  if (!objects || objects.length() != std::ssize(absent)) return false;
  for (int32_t i = 0; i < objects.length(); ++i) {
    const Ref object = ElementAt(objects, i);
    if (object.klass() != absent[i].klass ||
        (object.klass()->is_array() && object.length() != absent[i].length)) {
      return false;
    }
  }
  return true;
}

// Objects cannot be allocated while a stack is held still. So it takes two
// visits, and the first says what is `absent`.
jvmtiError Read(const Place& place, const Variable& variable, Ref blanks,
                std::vector<compiler::AbsentObject>& absent, HeldValue& value) {
  const Activation& at = place.activation;
  const uint32_t slot = variable.slot == kReceiver ? 0 : variable.slot;
  absent.clear();
  if (variable.slot == kReceiver) {
    if (at.method->is_static()) return JVMTI_ERROR_INVALID_SLOT;
    if (at.is_native()) {
      value = Hold(variable.type, *at.frame.sp().As<Slot>());
      return JVMTI_ERROR_NONE;
    }
  }
  Declaration declaration;
  if (const jvmtiError error = Declare(at, slot, variable.type, declaration)) {
    return error;
  }
  if (!declaration.is_kept) return JVMTI_ERROR_NONE;
  std::optional<Slot> bits = at.frame.kind() == Frame::Kind::kCompiled
                                 ? ReadCompiled(place, slot)
                                 : at.frame.slot(slot);
  if (!bits) {
    absent = compiler::AbsentObjectsOf(at.frame);
    if (!AreFor(blanks, absent)) return JVMTI_ERROR_NONE;
    absent.clear();
    compiler::FillObjects(at.frame, blanks);
    EditRecord(place.stack.key(), [&](Record& record) {
      record.changes[place.frame_height()].objects = HeldValue(blanks);
    });
    SteerAndInterpret(place.stack);
    bits = ReadCompiled(place, slot);
  }
  value = Hold(variable.type, bits.value_or(Slot()));
  return JVMTI_ERROR_NONE;
}

// Whether the thread will next execute an instruction of this activation.
bool IsRunnable(const Place& place) {
  const Thread* thread = place.stack.thread();
  return thread != nullptr && !place.stack.is_covered() &&
         !place.activation.is_native() && place.activation.inlined_depth == 0 &&
         place.activation.frame.fp() == Frame::Top(*thread).fp();
}

// The invocation by which the callee was called, if it can be made again from
// the callee's parameters.
std::optional<uint32_t> RepeatableCall(const Activation& callee,
                                       const Activation& caller) {
  const bool is_adjacent = caller.frame.fp() == callee.frame.fp() ||
                           caller.is_frozen ||
                           caller.frame.fp() == callee.frame.Caller().fp();
  if (caller.is_native() || !is_adjacent ||
      HasSubroutines(*callee.method->info->code)) {
    return std::nullopt;
  }
  const Instruction call(caller.method->info->code->bytecode, caller.bci);
  if (!call.IsInvoke() ||
      call.stack_effect(caller.method->holder->pool()).pops >
          callee.method->argument_slots) {
    return std::nullopt;
  }
  return caller.bci;
}

jvmtiError OrderReturn(const Place& place, HeldValue result,
                       std::optional<uint32_t> call_to_repeat) {
  bool is_first = false;
  EditRecord(place.stack.key(), [&](Record& record) {
    is_first = !record.early_return;
    if (is_first) {
      record.early_return = {place.height, std::move(result), call_to_repeat};
    }
  });
  SteerAndInterpret(place.stack);
  return is_first ? JVMTI_ERROR_NONE : JVMTI_ERROR_INTERNAL;
}

}  // namespace

jvmtiError ReadLocal(Thread& current, const Variable& variable,
                     HeldValue& value) {
  std::vector<compiler::AbsentObject> absent;
  for (Local blanks(current);;) {
    const jvmtiError error = VisitActivation(
        current, variable.java_thread, variable.depth, [&](const Place& place) {
          return Read(place, variable, *blanks, absent, value);
        });
    if (error != JVMTI_ERROR_NONE || absent.empty()) return error;
    blanks = NewObjects(current, absent);
    if (!blanks) return JVMTI_ERROR_OUT_OF_MEMORY;
  }
}

jvmtiError WriteLocal(Thread& current, const Variable& variable,
                      HeldValue value) {
  return VisitActivation(
      current, variable.java_thread, variable.depth, [&](const Place& place) {
        const Activation& at = place.activation;
        Declaration declaration;
        if (const jvmtiError error =
                Declare(at, variable.slot, variable.type, declaration)) {
          return error;
        }
        if (value.object() && !declaration.descriptor.empty() &&
            !Fits(*value.object().klass(), declaration.descriptor)) {
          return JVMTI_ERROR_TYPE_MISMATCH;
        }
        if (!declaration.is_kept) return JVMTI_ERROR_INVALID_SLOT;
        if (at.is_frozen) return JVMTI_ERROR_OPAQUE_FRAME;
        if (at.frame.kind() == Frame::Kind::kInterpreted) {
          at.frame.slot(variable.slot) = value.Get();
          return JVMTI_ERROR_NONE;
        }
        EditRecord(place.stack.key(), [&](Record& record) {
          record.changes[place.frame_height()]
              .writes[{at.inlined_depth, variable.slot}] = std::move(value);
        });
        SteerAndInterpret(place.stack);
        return JVMTI_ERROR_NONE;
      });
}

jvmtiError NotifyFramePop(Thread& current, const Environment& env,
                          Handle java_thread, jint depth) {
  return VisitActivation(current, java_thread, depth, [&](const Place& place) {
    if (place.activation.is_native()) return JVMTI_ERROR_OPAQUE_FRAME;
    bool is_new = false;
    EditRecord(place.stack.key(), [&](Record& record) {
      is_new = record.uses[&env].frame_pops.insert(place.height).second;
    });
    SteerAndInterpret(place.stack);
    return is_new ? JVMTI_ERROR_NONE : JVMTI_ERROR_DUPLICATE;
  });
}

jvmtiError ClearFramePops(Thread& current, const Environment& env,
                          Handle java_thread) {
  return VisitHeldStack(current, java_thread, [&](const Stack& stack) {
    EditRecord(stack.key(),
               [&](Record& record) { record.uses[&env].frame_pops.clear(); });
    if (stack.thread() != nullptr) Steer(*stack.thread());
    return JVMTI_ERROR_NONE;
  });
}

jvmtiError PopFrame(Thread& current, Handle java_thread) {
  return VisitActivation(current, java_thread, 0, [](const Place& place) {
    if (place.height < 2) return JVMTI_ERROR_NO_MORE_FRAMES;
    if (!IsRunnable(place)) return JVMTI_ERROR_OPAQUE_FRAME;
    std::optional<uint32_t> call;
    bool is_caller = false;
    place.stack.ForEachActivation([&](const Activation& each) {
      if (is_caller) call = RepeatableCall(place.activation, each);
      return !std::exchange(is_caller, true);
    });
    return call ? OrderReturn(place, {}, call) : JVMTI_ERROR_OPAQUE_FRAME;
  });
}

jvmtiError ForceEarlyReturn(Thread& current, Handle java_thread, BasicType type,
                            HeldValue result) {
  return VisitActivation(current, java_thread, 0, [&](const Place& place) {
    if (!IsRunnable(place)) return JVMTI_ERROR_OPAQUE_FRAME;
    const Method& method = *place.activation.method;
    const std::string_view descriptor = method.descriptor->view();
    if (Widened(method.info->result_type) != type ||
        (result.object() && !Fits(*result.object().klass(),
                                  classfile::ResultDescriptor(descriptor)))) {
      return JVMTI_ERROR_TYPE_MISMATCH;
    }
    return OrderReturn(place, std::move(result), std::nullopt);
  });
}

jvmtiError ThrowIn(Thread& current, Handle java_thread, Handle exception) {
  return VisitStack(current, java_thread, [&](const Stack& stack) {
    if (stack.key().is_virtual && stack.thread() != &current) {
      if (!IsSuspended(stack.key())) return JVMTI_ERROR_THREAD_NOT_SUSPENDED;
      if (stack.thread() == nullptr) return JVMTI_ERROR_OPAQUE_FRAME;
    }
    EditRecord(stack.key(), [&](Record& record) {
      record.exception_to_throw = HeldValue(*exception);
    });
    SteerAndInterpret(stack);
    return JVMTI_ERROR_NONE;
  });
}

compiler::FrameChanges TakeFrameChanges(Thread& thread) {
  const Stack stack = Stack::RunningOn(thread);
  bool has_any = false;
  ReadRecord(stack.key(),
             [&](const Record& record) { has_any = !record.changes.empty(); });
  compiler::FrameChanges result;
  if (!has_any) return result;
  // The whole of the top frame counts, even if a debugger would not see it all.
  Height height = 0;
  JavaFrames frames = JavaFrames::OfCurrent(thread);
  for (JavaFrame frame; frames.Next(frame);) ++height;
  EditRecord(stack.key(), [&](Record& record) {
    const auto taken = record.changes.extract(height);
    if (!taken) return;
    result.objects = taken.mapped().objects.object();
    for (const auto& [where, value] : taken.mapped().writes) {
      result.writes.push_back({where.first, where.second, value.Get()});
    }
  });
  return result;
}

}  // namespace tenon::vm::debugging
