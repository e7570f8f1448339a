// A field of the JDK, as the VM refers to it. Each is a constinit global beside
// the code that uses it, and is looked up at first use:
//
//   constinit KnownField<Ref> thread_name("java/lang/Thread", "name");
//   Ref name = thread_name.Get(*java_thread);
//
// It is fatal if the JDK does not have it.

#ifndef TENON_VM_CORE_KNOWN_FIELD_H_
#define TENON_VM_CORE_KNOWN_FIELD_H_

#include <atomic>
#include <type_traits>

#include "vm/core/metadata.h"
#include "vm/core/rarely_called.h"
#include "vm/memory/memory.h"

namespace tenon::vm {

namespace internal {
TENON_RARELY_CALLED Field* FindKnownField(const char* class_name,
                                          const char* name);
}  // namespace internal

// T is Ref or the field's primitive type. The class that declares the field is
// loaded already, as it is whenever there is an instance. Nothing here reaches
// a safepoint.
template <typename T>
class KnownField {
 public:
  constexpr KnownField(const char* class_name, const char* name)
      : class_name_(class_name), name_(name) {}

  T Get(Ref object) {
    if constexpr (std::is_same_v<T, Ref>) {
      return memory::Load(&object.At<HeapSlot>(offset()));
    } else {
      return object.At<T>(offset());
    }
  }
  void Set(Ref object, T value) {
    if constexpr (std::is_same_v<T, Ref>) {
      memory::Store(&object.At<HeapSlot>(offset()), value);
    } else {
      object.At<T>(offset()) = value;
    }
  }
  T GetStatic() { return Get(field()->holder->mirror->Get()); }
  void SetStatic(T value) { Set(field()->holder->mirror->Get(), value); }

  uint32_t offset() { return field()->offset; }
  Field* field() {
    Field* known = field_.load(std::memory_order_acquire);
    if (known == nullptr) {
      known = internal::FindKnownField(class_name_, name_);
      field_.store(known, std::memory_order_release);
    }
    return known;
  }

 private:
  const char* class_name_;
  const char* name_;
  std::atomic<Field*> field_ = nullptr;
};

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_KNOWN_FIELD_H_
