#include "vm/classes/initialization.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "vm/classes/access.h"
#include "vm/classes/dispatch.h"
#include "vm/classes/events.h"
#include "vm/classes/loader_constraints.h"
#include "vm/classes/resolution.h"
#include "vm/classes/verification.h"
#include "vm/core/loader.h"
#include "vm/objects/call.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/objects/known_fields.h"
#include "vm/objects/objects.h"
#include "vm/objects/stack_trace.h"
#include "vm/objects/strings.h"
#include "vm/settings/class_options.h"

namespace tenon::vm {
namespace {

using classfile::kAccAbstract;
using classfile::kAccPrivate;
using classfile::kAccStatic;

// One pair serves every class: it is held only to change a state.
constinit Mutex state_mutex;
constinit ConditionVariable state_changed;

constinit KnownMethod new_initializer_error(
    "java/lang/ExceptionInInitializerError", "<init>",
    "(Ljava/lang/Throwable;)V");
constinit KnownField<Ref> thread_name("java/lang/Thread", "name");

bool CheckAgreement(Thread& thread, Class* klass, const Method& selected,
                    const Method& inherited) {
  const std::string_view type =
      ConstrainLoaders(selected.descriptor->view(), selected.holder->loader,
                       inherited.holder->loader);
  if (type.empty()) return true;
  return Throw(
      thread, Throwable::kLinkageError,
      absl::StrCat(
          "loader constraint violation for class ", klass->ExternalName(),
          ": when selecting overriding method '", selected.ExternalName(),
          "' the class loader ", selected.holder->loader->Describe(),
          " of the selected method's type ", selected.holder->ExternalName(),
          " and the class loader ", inherited.holder->loader->Describe(),
          " for its super type ", inherited.holder->ExternalName(),
          " have different Class objects for the type ",
          classfile::ExternalName(type), " used in the signature (",
          DescribePlaces(selected.holder, inherited.holder), ")"));
}

// The loading constraints of preparation (JVMS 5.4.2).
bool ConstrainOverrides(Thread& thread, Class* klass) {
  if (klass->is_interface() || klass->loader->is_boot()) return true;
  for (uint32_t i = 0; i < klass->super->vtable_length; ++i) {
    if (!CheckAgreement(thread, klass, *klass->vtable()[i],
                        *klass->super->vtable()[i])) {
      return false;
    }
  }
  for (const Class* super :
       std::span(klass->secondary_supers, klass->secondary_count)) {
    if (!super->is_interface()) continue;
    for (Method& method : super->methods) {
      if (!method.Is(kAccStatic | kAccPrivate) &&
          NeedsConstraints(method.descriptor->view()) &&
          !CheckAgreement(thread, klass, *SelectMethod(klass, &method),
                          method)) {
        return false;
      }
    }
  }
  return true;
}

bool NeedsVerification(const Class* klass) {
  // A module of the JDK may have a hidden class from anyone with a Lookup, or
  // one that an agent has changed, whose file has no bytes.
  const bool is_from_image =
      klass->is_jdk && !klass->is_hidden && !klass->file->bytes.empty();
  return is_from_image || klass->loader->is_boot()
             ? class_options().verify_jdk
             : class_options().verify_application;
}

// Makes a class linked, and lasts while listeners are told. A debugger sets its
// breakpoints then, so no other thread may run the class yet.
class Announcement {
 public:
  Announcement(Thread& thread, Class* klass) : thread_(thread), class_(klass) {
    const MutexLock lock(state_mutex);
    ClassState expected = ClassState::kLoaded;
    is_first_ =
        klass->state.compare_exchange_strong(expected, ClassState::kLinked);
    next_ = std::exchange(newest_, this);
  }
  Announcement(const Announcement&) = delete;
  Announcement& operator=(const Announcement&) = delete;
  ~Announcement() {
    const MutexLock lock(state_mutex);
    Announcement** link = &newest_;
    while (*link != this) link = &(*link)->next_;
    *link = next_;
    state_changed.NotifyAll();
  }

  bool is_first() const { return is_first_; }

  // The caller has the mutex.
  static bool IsAwaitedBy(const Thread& thread, const Class* klass) {
    for (const Announcement* at = newest_; at != nullptr; at = at->next_) {
      if (at->class_ == klass && &at->thread_ != &thread) return true;
    }
    return false;
  }

 private:
  static constinit inline Announcement* newest_ = nullptr;

  const Thread& thread_;
  const Class* class_;
  Announcement* next_ = nullptr;
  bool is_first_ = false;
};

// Waits for any other thread that is initialising the class. Returns the state
// that it then found; if that is kLinked, this thread has the task.
ClassState Claim(Thread& thread, Class* klass) {
  SafeScope safe(thread);
  MutexLock lock(state_mutex);
  while ((klass->state == ClassState::kInitializing &&
          klass->initializing_thread != &thread) ||
         Announcement::IsAwaitedBy(thread, klass)) {
    state_changed.Wait(state_mutex);
  }
  const ClassState found = klass->state;
  if (found == ClassState::kLinked) {
    klass->initializing_thread = &thread;
    klass->state = ClassState::kInitializing;
  }
  return found;
}

void Finish(Class* klass, ClassState state) {
  MutexLock lock(state_mutex);
  klass->initializing_thread = nullptr;
  klass->state = state;
  state_changed.NotifyAll();
}

bool DeclaresDefaultMethod(const Class* interface) {
  return std::ranges::any_of(interface->methods, [](const Method& method) {
    return !method.Is(kAccAbstract | kAccStatic);
  });
}

bool IsDueWithImplementers(const Class* interface) {
  return !interface->is_initialized() && DeclaresDefaultMethod(interface);
}

bool InitializeInterfaces(Thread& thread, const Class* klass) {
  return std::ranges::all_of(klass->interfaces, [&](Class* interface) {
    // Without this, a ladder of diamonds has exponentially many paths to walk.
    if (std::none_of(interface->secondary_supers,
                     interface->secondary_supers + interface->secondary_count,
                     IsDueWithImplementers)) {
      return true;
    }
    return CheckStack(thread) && InitializeInterfaces(thread, interface) &&
           (!IsDueWithImplementers(interface) ||
            InitializeClass(thread, interface));
  });
}

bool InitializeSupertypes(Thread& thread, const Class* klass) {
  return klass->is_interface() || klass->super == nullptr ||
         (InitializeClass(thread, klass->super) &&
          InitializeInterfaces(thread, klass));
}

bool HasFailedSupertype(const Class* klass) {
  const auto has_failed = [](const Class* super) {
    return super != nullptr && super->state == ClassState::kFailed;
  };
  return has_failed(klass->super) ||
         std::any_of(klass->secondary_supers,
                     klass->secondary_supers + klass->secondary_count,
                     has_failed);
}

bool RunInitializer(Thread& thread, Class* klass) {
  class_events.initializing.Post(thread, klass);
  if (klass->initializer != nullptr) Call(thread, klass->initializer);
  return !thread.has_exception();
}

// Keeps a description of the pending exception, as the cause for later users of
// the class. The exception itself could hold on to anything.
void RememberFailure(Thread& thread, Class* klass) {
  const Local original(thread, thread.TakeException());
  const Ref message = known::throwable_message.Get(*original);
  const Ref name = thread.current ? thread_name.Get(thread.current) : nullptr;
  Throw(thread, Throwable::kExceptionInInitializerError,
        absl::StrCat("Exception ", original->klass()->ExternalName(),
                     message ? ": " + ToUtf8(message) : "", " [in thread \"",
                     name ? ToUtf8(name) : "", "\"]"));
  if (IsPending(thread, Throwable::kExceptionInInitializerError)) {
    const Local error(thread, thread.TakeException());
    known::backtrace.Set(*error, known::backtrace.Get(*original));
    known::backtrace_depth.Set(*error, known::backtrace_depth.Get(*original));
    DetachStackTrace(thread, error);
    klass->initialization_error = klass->group->Keep(*error);
  }
  thread.exception = *original;
}

Thrown ThrowEarlierFailure(Thread& thread, const Class* klass) {
  const Root* error = klass->initialization_error;
  const Local cause(thread, error != nullptr ? error->Get() : nullptr);
  return Throw(thread, Throwable::kNoClassDefFoundError,
               "Could not initialize class " + klass->ExternalName(), cause);
}

}  // namespace

bool SetConstantValues(Thread& thread, Class* klass) {
  if (!klass->has_constant_values) return true;
  const classfile::ConstantPool& pool = klass->pool();
  for (const Field& field : klass->fields) {
    const uint16_t index = field.info->constant_value_index;
    if (index == 0) continue;
    Slot value;
    if (field.type == BasicType::kReference) {
      value = Slot::Of(InternString(thread, pool.StringAt(index)));
      if (thread.has_exception()) return false;
    } else if (SizeOf(field.type) == sizeof(int64_t)) {
      value = Slot::Of(pool.LongAt(index));
    } else {
      value = Slot::Of(pool.IntegerAt(index));
    }
    StoreValue(MirrorOf(klass), field.offset, field.type, value);
  }
  klass->has_constant_values = false;
  return true;
}

bool LinkClass(Thread& thread, Class* klass) {
  if (klass->state != ClassState::kLoaded) return true;
  if (!CheckStack(thread)) return false;
  if (klass->super != nullptr && !LinkClass(thread, klass->super)) return false;
  for (Class* interface : klass->interfaces) {
    if (!LinkClass(thread, interface)) return false;
  }
  // Neither step changes the class, so threads may race to take them.
  if (NeedsVerification(klass) && !VerifyClass(thread, klass)) return false;
  if (!ConstrainOverrides(thread, klass)) return false;
  const Announcement announcement(thread, klass);
  if (announcement.is_first()) class_events.linked.Post(thread, klass);
  return true;
}

bool InitializeClassSlowly(Thread& thread, Class* klass) {
  if (klass->initializing_thread == &thread) return true;
  if (!LinkClass(thread, klass) || !CheckStack(thread)) return false;
  const ClassState found = Claim(thread, klass);
  if (found == ClassState::kFailed) return ThrowEarlierFailure(thread, klass);
  if (found != ClassState::kLinked) return true;

  if (!SetConstantValues(thread, klass) ||
      !InitializeSupertypes(thread, klass)) {
    // If only the VM's own work ran out of stack or heap, it can be repeated.
    if (!HasFailedSupertype(klass)) {
      Finish(klass, ClassState::kLinked);
      return false;
    }
  } else if (RunInitializer(thread, klass)) {
    Finish(klass, ClassState::kInitialized);
    return true;
  }
  RememberFailure(thread, klass);
  Finish(klass, ClassState::kFailed);
  if (!IsPending(thread, Throwable::kError)) {
    const Local cause(thread, thread.TakeException());
    const Ref error = new_initializer_error.New(thread, cause);
    if (error) thread.exception = error;
  }
  return false;
}

}  // namespace tenon::vm
