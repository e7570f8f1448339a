// The JDK's classes and methods, as the VM refers to them: in the manner of
// known_field.h.

#ifndef TENON_VM_OBJECTS_KNOWN_H_
#define TENON_VM_OBJECTS_KNOWN_H_

#include <atomic>
#include <cstdint>

#include "vm/core/handle.h"
#include "vm/core/known_field.h"
#include "vm/core/metadata.h"
#include "vm/objects/call.h"

namespace tenon::vm {

class KnownClass {
 public:
  constexpr explicit KnownClass(const char* name) : name_(name) {}

  // Both return null if they throw.
  Class* Load(Thread& thread) {
    Class* known = class_.load(std::memory_order_acquire);
    return known != nullptr ? known : LoadSlowly(thread);
  }
  Class* Initialize(Thread& thread);

  // Null if it is not loaded yet. Reaches no safepoint.
  Class* IfLoaded() {
    Class* known = class_.load(std::memory_order_acquire);
    return known != nullptr ? known : FindLoaded();
  }
  // False for null. Reaches no safepoint.
  bool HasInstance(Ref object) {
    const Class* known = IfLoaded();
    return object && known != nullptr && object.klass()->IsSubtypeOf(known);
  }
  const char* name() const { return name_; }

 private:
  Class* LoadSlowly(Thread& thread);
  Class* FindLoaded();

  const char* name_;
  std::atomic<Class*> class_ = nullptr;
};

// A method that the named class declares. Calls are as in call.h.
class KnownMethod {
 public:
  constexpr KnownMethod(const char* class_name, const char* name,
                        const char* descriptor)
      : holder_(class_name), name_(name), descriptor_(descriptor) {}

  // Initialises the class. Returns null if that throws.
  Method* Resolve(Thread& thread);

  // A static method, or exactly this instance method.
  template <typename Result = void, typename... Arguments>
  Result Call(Thread& thread, const Arguments&... arguments) {
    Method* method = Resolve(thread);
    if (method == nullptr) return Result();
    return vm::Call<Result>(thread, method, arguments...);
  }

  // Whatever overrides it in the receiver, which is not null.
  template <typename Result = void, typename... Arguments>
  Result CallVirtual(Thread& thread, Handle receiver,
                     const Arguments&... arguments) {
    Method* method = ResolveFor(thread, receiver);
    if (method == nullptr) return Result();
    return vm::Call<Result>(thread, method, receiver, arguments...);
  }

  // A constructor: makes an instance. Returns null if it throws.
  template <typename... Arguments>
  Ref New(Thread& thread, const Arguments&... arguments) {
    const Local object(thread, Allocate(thread));
    if (object) Call(thread, object, arguments...);
    return thread.has_exception() ? nullptr : *object;
  }

 private:
  Method* ResolveFor(Thread& thread, Handle receiver);
  Ref Allocate(Thread& thread);

  KnownClass holder_;
  const char* name_;
  const char* descriptor_;
  std::atomic<Method*> method_ = nullptr;
};

// The classes that many parts need. They are loaded before any Java runs.
namespace known {
extern KnownClass object;
extern KnownClass klass;
extern KnownClass string;
extern KnownClass cloneable;
extern KnownClass serializable;
extern KnownClass throwable;
// This one is loaded with the first Java thread.
extern KnownClass thread;
}  // namespace known

}  // namespace tenon::vm

#endif  // TENON_VM_OBJECTS_KNOWN_H_
