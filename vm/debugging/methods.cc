#include "vm/debugging/methods.h"

#include <algorithm>
#include <functional>
#include <map>
#include <unordered_map>

#include "base/mutex.h"
#include "vm/agents/versions.h"
#include "vm/core/class_group.h"
#include "vm/core/class_table.h"
#include "vm/jni/method_ids.h"

namespace tenon::vm::debugging {
namespace {

// An ID may be any number at all, so it is checked against these before it is
// followed.
struct KnownMethods {
  std::map<const Method*, Class*, std::greater<>> classes;  // By their first.
  // Those that are in no class's list: old versions, and the VM's own.
  std::unordered_map<const Method*, Class*> strays;
};

constinit Mutex mutex;

KnownMethods& Known() TENON_REQUIRES(mutex) {
  static KnownMethods& known = *new KnownMethods;
  return known;
}

bool Lists(const Class& klass, const Method* method) {
  const uintptr_t offset =
      Address(method).value() - Address(klass.methods.data()).value();
  return offset < klass.methods.size_bytes() && offset % sizeof(Method) == 0;
}

bool IsOldVersion(const Method& method) {
  return method.kind == Method::Kind::kBytecode &&
         !Lists(*method.holder, &method);
}

// The versions share their constants, so equal bytes mean the same.
bool IsSameCode(const Method& one, const Method& other) {
  const classfile::Code* a = one.info->code;
  const classfile::Code* b = other.info->code;
  return a != nullptr && b != nullptr && a->max_locals == b->max_locals &&
         std::ranges::equal(a->bytecode, b->bytecode) &&
         std::ranges::equal(a->exception_table.bytes(),
                            b->exception_table.bytes());
}

bool IsAlive(const Class& klass) {
  return !klass.group->is_dropped && Revive(*klass.group);
}

enum class Place : uint8_t { kUnknown, kDead, kListed, kStray };

Place Find(const Method* method, Class*& holder) {
  const MutexLock lock(mutex);
  Place place = Place::kUnknown;
  if (const auto below = Known().classes.lower_bound(method);
      below != Known().classes.end() && Lists(*below->second, method)) {
    holder = below->second;
    place = Place::kListed;
  } else if (const auto stray = Known().strays.find(method);
             stray != Known().strays.end()) {
    holder = stray->second;
    place = Place::kStray;
  }
  return place == Place::kUnknown || IsAlive(*holder) ? place : Place::kDead;
}

bool Exists(const Method* method) {
  Class* holder = nullptr;
  switch (Find(method, holder)) {
    case Place::kDead:
      return false;
    case Place::kListed:
      return true;
    case Place::kStray: {
      // The VM's own are those of method handles, which cannot be unloaded.
      bool exists = holder->name->view() == "java/lang/invoke/MethodHandle";
      agents::ForEachOldMethod(*holder,
                               [&](Method& old) { exists |= &old == method; });
      return exists;
    }
    case Place::kUnknown:
      break;
  }
  ForEachLoadedClass([&](Class* klass) {
    if (Lists(*klass, method) && Revive(*klass->group)) holder = klass;
  });
  if (holder != nullptr) NoteMethodsOf(*holder);
  return holder != nullptr;
}

}  // namespace

bool IsObsolete(const Method& method) {
  return IsOldVersion(*Canonical(&method));
}

const Method* Canonical(const Method* method) {
  if (!IsOldVersion(*method)) return method;
  const Method* current =
      method->holder->DeclaredMethod(method->name, method->descriptor);
  return current != nullptr && IsSameCode(*method, *current) ? current : method;
}

void ForEachVersionOf(Method& method, FunctionRef<void(Method&)> visit) {
  visit(method);
  agents::ForEachOldMethod(*method.holder, [&](Method& old) {
    if (&old != &method && Canonical(&old) == &method) visit(old);
  });
}

jmethodID GiveId(const Method& method) {
  const Method& canonical = *Canonical(&method);
  if (!Lists(*canonical.holder, &canonical)) {
    const MutexLock lock(mutex);
    Known().strays[&canonical] = canonical.holder;
  }
  return jni::IdOf(&canonical);
}

void NoteMethodsOf(Class& klass) {
  const MutexLock lock(mutex);
  if (!klass.methods.empty()) Known().classes[klass.methods.data()] = &klass;
}

Method* MethodIn(jmethodID id) {
  Method* method = jni::MethodOf(id);
  return method != nullptr && Exists(method) && jni::IdOf(method) == id
             ? method
             : nullptr;
}

void ForgetMethodsOf(const Class& klass) {
  const MutexLock lock(mutex);
  if (!klass.methods.empty()) Known().classes.erase(klass.methods.data());
  std::erase_if(Known().strays,
                [&](const auto& entry) { return entry.second == &klass; });
}

}  // namespace tenon::vm::debugging
