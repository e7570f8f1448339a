#include "vm/jni/checked_call.h"

#include <algorithm>
#include <cstdarg>
#include <cstdlib>
#include <cstring>
#include <string>
#include <unordered_map>

#include "absl/strings/str_cat.h"
#include "base/check.h"
#include "base/mutex.h"
#include "vm/diagnostics/thread_dump.h"
#include "vm/jni/checks.h"
#include "vm/jni/environment.h"
#include "vm/jni/method_ids.h"
#include "vm/objects/known.h"
#include "vm/settings/messages.h"
#include "vm/stacks/java_frames.h"

namespace tenon::vm::jni {
namespace {

using Kind = Argument::Kind;

// What follows the elements in a copy that native code has been lent.
constexpr char kFence[] = "the end of the elements";

// The call after which an exception has yet to be looked for.
struct Unchecked {
  const char* function = nullptr;
  Address caller;  // The thread's exit frame.
};
constinit thread_local Unchecked unchecked;
constinit thread_local int critical_depth = 0;

struct Loan {
  Kind source;
  BasicType type;
  size_t size;  // Up to the fence; a string has none.
};
constinit Mutex loans_mutex;
std::unordered_map<uintptr_t, Loan>& Loans() TENON_REQUIRES(loans_mutex) {
  static auto* loans = new std::unordered_map<uintptr_t, Loan>;
  return *loans;
}

// Tools look for the first words of these two kinds of message.
[[noreturn]] void Fail(const Rule& rule, const std::string& mistake) {
  std::fflush(stdout);
  Fatal("FATAL ERROR in native method: %s %s", rule.name, mistake.c_str());
}

class Inspection {
 public:
  Inspection(Thread& thread, const Rule& rule) : thread_(thread), rule_(rule) {}

  void CheckState() {
    if (critical_depth > 0 &&
        !rule_.Has(Rule::kEntersCritical | Rule::kLeavesCritical)) {
      Warn("is called inside a critical section");
    }
    if (rule_.Has(Rule::kLooksForException)) unchecked = {};
    if (rule_.Has(Rule::kAllowsException)) return;
    const Unchecked earlier = std::exchange(unchecked, {});
    if (thread_.has_exception()) {
      Warn("is called with an exception pending");
    } else if (earlier.function != nullptr &&
               earlier.caller == thread_.exit_frame) {
      Warn(absl::StrCat("is called without a check for an exception from ",
                        earlier.function));
    }
  }

  void Check(const Argument& argument) {
    switch (argument.kind) {
      case Kind::kObject:
        return CheckObject(reinterpret_cast<jobject>(argument.bits));
      case Kind::kClass:
        return CheckClass(reinterpret_cast<jobject>(argument.bits));
      case Kind::kString:
        Demand(argument, known::string);
        return;
      case Kind::kThrowable:
        Demand(argument, known::throwable);
        return;
      case Kind::kArray:
        return CheckArray(reinterpret_cast<jobject>(argument.bits));
      case Kind::kField:
        return CheckField(reinterpret_cast<const Field*>(argument.bits));
      case Kind::kMethod:
        return CheckMethod(
            MethodOf(reinterpret_cast<jmethodID>(argument.bits)));
      case Kind::kValues:
        return CheckValues(reinterpret_cast<const jvalue*>(argument.bits));
      case Kind::kList:
        return CheckList(*reinterpret_cast<va_list*>(argument.bits));
      default:
        return;
    }
  }

 private:
  void Warn(const std::string& mistake) const {
    std::string text = absl::StrCat("WARNING in native method: ", rule_.name,
                                    " ", mistake, "\n");
    JavaFrames frames(thread_);
    for (JavaFrame frame; frames.Next(frame);) {
      absl::StrAppend(&text, "\tat ", DescribeActivation(frame), "\n");
    }
    Print(stdout, "%s", text.c_str());
  }

  // A local reference is in one of the thread's frames of them, or is an
  // argument of a native method that has not returned.
  bool IsLocal(const Ref* place) const {
    return Environment::Of(thread_).locals.Holds(place) ||
           (Address(place) > Address(__builtin_frame_address(0)) &&
            Address(place) < thread_.stack_high);
  }

  // It keeps nothing alive, or asking whether a weak reference has been cleared
  // could prevent just that.
  void Validate(jobject reference) const {
    if (reference == nullptr) return;
    const ReferenceKind kind = KindOf(reference);
    if (kind == ReferenceKind::kLocal && !IsLocal(PlaceOf<Ref>(reference))) {
      Fail(rule_,
           "is given a local reference of another thread, or of a frame "
           "that has ended, or no reference at all");
    }
    if (kind != ReferenceKind::kWeak && !Resolve(reference)) {
      Fail(rule_, "is given a reference that has been deleted");
    }
  }

  // Null for null, and for a weak reference that has been cleared.
  Ref Follow(jobject reference) const {
    Validate(reference);
    return Resolve(reference);
  }

  [[noreturn]] void Refuse(Ref object, std::string_view wanted) const {
    Fail(rule_,
         absl::StrCat("needs ", wanted, ", but is given ",
                      object ? "a " + object.klass()->ExternalName() : "null"));
  }

  Ref Demand(const Argument& argument, KnownClass& wanted) const {
    const Ref object = Follow(reinterpret_cast<jobject>(argument.bits));
    if (!wanted.HasInstance(object)) {
      Refuse(object, "a " + classfile::ExternalName(wanted.name()));
    }
    return object;
  }

  void CheckObject(jobject reference) {
    if (rule_.Has(Rule::kTakesAnyReference)) return;
    Validate(reference);
    if (!receiver_ && rule_.Has(Rule::kNeedsObject)) {
      receiver_ = Resolve(reference);
      if (!receiver_) Refuse(receiver_, "an object");
    }
    if (reference == nullptr) return;
    const ReferenceKind kind = KindOf(reference);
    const bool is_global = kind == ReferenceKind::kGlobal;
    const bool is_weak = kind == ReferenceKind::kWeak;
    if ((rule_.Has(Rule::kDeletesLocal) && (is_global || is_weak)) ||
        (rule_.Has(Rule::kDeletesGlobal) && !is_global) ||
        (rule_.Has(Rule::kDeletesWeak) && !is_weak)) {
      Fail(rule_, "is given a reference of another kind");
    }
  }

  void CheckClass(jobject reference) {
    if (rule_.Has(Rule::kTakesAnyClass)) {
      Validate(reference);
      return;
    }
    class_ = ClassOfMirror(Demand(
        {Kind::kClass, reinterpret_cast<uintptr_t>(reference)}, known::klass));
    if (rule_.Has(Rule::kThrowsClass) &&
        !class_->IsSubtypeOf(known::throwable.IfLoaded())) {
      Fail(rule_, "cannot throw a " + class_->ExternalName());
    }
  }

  void CheckArray(jobject reference) const {
    const Ref array = Follow(reference);
    if (!array || !array.klass()->is_array()) Refuse(array, "an array");
    const BasicType type = array.klass()->component->type;
    if (rule_.Has(Rule::kEntersCritical | Rule::kLeavesCritical)) {
      if (type == BasicType::kReference) {
        Refuse(array, "an array of primitives");
      }
    } else if (rule_.type != BasicType::kVoid && type != rule_.type) {
      Refuse(array, "an array of its own type");
    }
  }

  void CheckHolder(const Class* holder, const Symbol* member) const {
    for (const Class* klass :
         {receiver_ ? receiver_.klass() : nullptr, class_}) {
      if (klass == nullptr || klass->IsSubtypeOf(holder)) continue;
      Fail(rule_, absl::StrCat("is given a ", klass->ExternalName(), " for ",
                               holder->ExternalName(), ".", member->view()));
    }
  }

  void CheckField(const Field* field) const {
    if (field == nullptr) Fail(rule_, "is given no field");
    CheckHolder(field->holder, field->name);
    if (rule_.type == BasicType::kVoid) return;
    if (field->is_static() != rule_.Has(Rule::kStatic) ||
        field->type != rule_.type) {
      Fail(rule_,
           absl::StrCat("does not suit the ",
                        field->is_static() ? "static " : "", "field ",
                        field->holder->ExternalName(), ".", field->name->view(),
                        " of type ", field->descriptor->view()));
    }
  }

  void CheckMethod(const Method* method) {
    if (method == nullptr) Fail(rule_, "is given no method");
    method_ = method;
    if (rule_.Has(Rule::kCallsMethod) &&
        method->is_static() != rule_.Has(Rule::kStatic)) {
      Fail(rule_, absl::StrCat("does not suit the ",
                               method->is_static() ? "static" : "instance",
                               " method ", method->ExternalName()));
    }
    CheckHolder(method->holder, method->name);
  }

  void CheckValues(const jvalue* values) const {
    for (const std::string_view parameter :
         classfile::Parameters(method_->descriptor->view())) {
      if (classfile::TypeOf(parameter) == BasicType::kReference) {
        Validate(values->l);
      }
      ++values;
    }
  }

  void CheckList(va_list original) const {
    va_list list;
    va_copy(list, original);
    for (const std::string_view parameter :
         classfile::Parameters(method_->descriptor->view())) {
      const BasicType type = classfile::TypeOf(parameter);
      if (type == BasicType::kFloat || type == BasicType::kDouble) {
        va_arg(list, jdouble);
        continue;
      }
      // Every other type takes one word.
      jobject word = va_arg(list, jobject);
      if (type == BasicType::kReference) Validate(word);
    }
    va_end(list);
  }

  Thread& thread_;
  const Rule& rule_;
  // Of the arguments so far. Nothing here reaches a safepoint.
  Ref receiver_ = nullptr;
  Class* class_ = nullptr;
  const Method* method_ = nullptr;
};

// The plain function has got the copy from malloc, and will free it.
uintptr_t Lend(JNIEnv* env, const Rule& rule, const Argument& source,
               uintptr_t copy) {
  Loan loan = {source.kind, rule.type, 0};
  if (source.kind == Kind::kArray) {
    const RunningScope vm(env);
    loan.size = size_t{SizeOf(rule.type)} *
                Resolve(reinterpret_cast<jobject>(source.bits)).length();
    auto* fenced = static_cast<char*>(std::realloc(
        reinterpret_cast<void*>(copy), loan.size + sizeof(kFence)));
    if (fenced == nullptr) ExitForLackOfMemory("-Xcheck:jni");
    std::memcpy(fenced + loan.size, kFence, sizeof(kFence));
    copy = reinterpret_cast<uintptr_t>(fenced);
  }
  const MutexLock lock(loans_mutex);
  Loans()[copy] = loan;
  return copy;
}

void TakeBack(const Rule& rule, std::span<const Argument> arguments) {
  const Argument& source = arguments[0];
  const uintptr_t copy = arguments[1].bits;
  const bool is_array = source.kind == Kind::kArray;
  if (copy == 0 && !is_array) return;
  const uintptr_t mode = is_array ? arguments[2].bits : 0;
  if (mode != 0 && mode != JNI_COMMIT && mode != JNI_ABORT) {
    Fail(rule, "is given an unknown mode");
  }
  const MutexLock lock(loans_mutex);
  const auto found = Loans().find(copy);
  if (found == Loans().end() || found->second.source != source.kind ||
      found->second.type != rule.type) {
    Fail(rule,
         "is given memory that its counterpart has not handed out, or "
         "that has been released");
  }
  if (is_array) {
    const size_t size = found->second.size;
    if (std::memcmp(reinterpret_cast<char*>(copy) + size, kFence,
                    sizeof(kFence)) != 0) {
      Fail(rule, "finds that native code has written past the elements");
    }
    if (size != size_t{SizeOf(rule.type)} *
                    Resolve(reinterpret_cast<jobject>(source.bits)).length()) {
      Fail(rule, "is given the elements of another array");
    }
  }
  if (mode != JNI_COMMIT) Loans().erase(found);
}

}  // namespace

void CheckBefore(JNIEnv* env, const Rule& rule,
                 std::span<const Argument> arguments) {
  Thread* thread = Thread::Current();
  if (thread == nullptr) {
    Fail(rule, "is called on a thread that is not attached");
  }
  if (thread->extension != &Environment::Of(env)) {
    Fail(rule, "is given the JNIEnv of another thread");
  }
  const RunningScope vm(*thread);
  Inspection inspection(*thread, rule);
  inspection.CheckState();
  for (const Argument& argument : arguments) inspection.Check(argument);
  if (rule.Has(Rule::kTakesCopyBack)) TakeBack(rule, arguments);
}

uintptr_t CheckAfter(JNIEnv* env, const Rule& rule,
                     std::span<const Argument> arguments, uintptr_t result) {
  if (rule.Has(Rule::kCallsMethod)) {
    unchecked = {rule.name, Environment::Of(env).thread.exit_frame};
  }
  if (rule.Has(Rule::kEntersCritical) && result != 0) ++critical_depth;
  if (rule.Has(Rule::kLeavesCritical) && critical_depth > 0) --critical_depth;
  return rule.Has(Rule::kLendsCopy) && result != 0
             ? Lend(env, rule, arguments[0], result)
             : result;
}

void NoteReturnFromNativeMethod() { unchecked = {}; }

}  // namespace tenon::vm::jni
