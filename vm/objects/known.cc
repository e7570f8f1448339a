#include "vm/objects/known.h"

#include "base/check.h"
#include "vm/classes/class_loading.h"
#include "vm/classes/dispatch.h"
#include "vm/classes/initialization.h"
#include "vm/core/universe.h"
#include "vm/objects/objects.h"

namespace tenon::vm {

namespace known {
constinit KnownClass object("java/lang/Object");
constinit KnownClass klass("java/lang/Class");
constinit KnownClass string("java/lang/String");
constinit KnownClass cloneable("java/lang/Cloneable");
constinit KnownClass serializable("java/io/Serializable");
constinit KnownClass throwable("java/lang/Throwable");
}  // namespace known

Class* KnownClass::LoadSlowly(Thread& thread) {
  Class* loaded = TryLoadClass(thread, universe->boot_loader, name_);
  if (loaded != nullptr) {
    class_ = loaded;
  } else if (!thread.has_exception()) {
    Fatal("the JDK has no class %s", name_);
  }
  return loaded;
}

Class* KnownClass::FindLoaded() {
  Class* loaded = FindLoadedClass(universe->boot_loader, name_);
  if (loaded != nullptr) class_ = loaded;
  return loaded;
}

Class* KnownClass::Initialize(Thread& thread) {
  Class* loaded = Load(thread);
  return loaded != nullptr && InitializeClass(thread, loaded) ? loaded
                                                              : nullptr;
}

TENON_RARELY_CALLED Field* internal::FindKnownField(const char* class_name,
                                                    const char* name) {
  const Class* holder = FindLoadedClass(universe->boot_loader, class_name);
  if (holder == nullptr) {
    Fatal("%s is not loaded, to read %s", class_name, name);
  }
  const HeldSymbol symbol = universe->symbols.Find(name);
  for (Field& field : holder->fields) {
    if (field.name == symbol) return &field;
  }
  Fatal("the JDK has no field %s.%s", class_name, name);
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
  return method != nullptr ? SelectMethod(receiver->klass(), method) : nullptr;
}

Ref KnownMethod::Allocate(Thread& thread) {
  Class* holder = holder_.Initialize(thread);
  return holder != nullptr ? NewInstance(thread, holder) : nullptr;
}

}  // namespace tenon::vm
