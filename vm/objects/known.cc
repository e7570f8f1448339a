#include "vm/objects/known.h"

#include "base/check.h"
#include "vm/core/loader.h"
#include "vm/core/symbols.h"
#include "vm/objects/class_services.h"
#include "vm/objects/objects.h"

namespace tenon::vm {

namespace known {
constinit KnownClass object("java/lang/Object");
constinit KnownClass klass("java/lang/Class");
constinit KnownClass string("java/lang/String");
constinit KnownClass cloneable("java/lang/Cloneable");
constinit KnownClass serializable("java/io/Serializable");
constinit KnownClass throwable("java/lang/Throwable");
constinit KnownClass thread("java/lang/Thread");
}  // namespace known

Class* KnownClass::LoadSlowly(Thread& thread) {
  Class* loaded = class_services.try_load_class(thread, BootLoader(), name_);
  if (loaded != nullptr) {
    class_ = loaded;
  } else if (!thread.has_exception()) {
    Fatal("the JDK has no class %s", name_);
  }
  return loaded;
}

Class* KnownClass::FindLoaded() {
  Class* loaded = BootLoader()->Find(name_);
  if (loaded != nullptr) class_ = loaded;
  return loaded;
}

Class* KnownClass::Initialize(Thread& thread) {
  Class* loaded = Load(thread);
  return loaded != nullptr && EnsureInitialized(thread, loaded) ? loaded
                                                                : nullptr;
}

Method* KnownMethod::Resolve(Thread& thread) {
  const Class* holder = holder_.Initialize(thread);
  if (holder == nullptr) return nullptr;
  Method* method = method_.load(std::memory_order_acquire);
  if (method == nullptr) {
    method_ = method =
        holder->DeclaredMethod(Intern(name_), Intern(descriptor_));
  }
  if (method == nullptr) {
    Fatal("the JDK has no method %s.%s%s", holder_.name(), name_, descriptor_);
  }
  return method;
}

Method* KnownMethod::ResolveFor(Thread& thread, Handle receiver) {
  Method* method = Resolve(thread);
  return method != nullptr
             ? class_services.select_method(receiver->klass(), method)
             : nullptr;
}

Ref KnownMethod::Allocate(Thread& thread) {
  Class* holder = holder_.Initialize(thread);
  return holder != nullptr ? NewInstance(thread, holder) : nullptr;
}

}  // namespace tenon::vm
