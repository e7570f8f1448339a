#include "vm/classes/dispatch.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "vm/classes/class_builder.h"
#include "vm/core/loader.h"
#include "vm/core/stubs.h"
#include "vm/objects/exceptions.h"

namespace tenon::vm {
namespace {

using classfile::kAccAbstract;
using classfile::kAccPrivate;
using classfile::kAccPublic;
using classfile::kAccStatic;

// The `native_data` of a method that stands for a failed selection.
struct SelectionError {
  Throwable kind;
  std::string_view message;
  Method* next;  // In the group's `failed_selections`.
};

// It has the descriptor of `like`, so that its frame can be scanned.
Method* MakeThrowing(const Class* receiver, const Method* like, Throwable kind,
                     std::string_view message) {
  ClassGroup& group = *receiver->group;
  MutexLock lock(receiver->loader->mutex);
  for (Method* earlier = group.failed_selections; earlier != nullptr;) {
    const auto& error =
        *static_cast<SelectionError*>(earlier->native_data.load());
    if (earlier->info == like->info && earlier->holder == like->holder &&
        error.message == message) {
      return earlier;
    }
    earlier = error.next;
  }
  Arena& arena = group.arena;
  auto* method = arena.New<Method>();
  method->entry_offset = EntryOffsetOf(tenon_native_entry);
  method->holder = like->holder;
  method->info = like->info;
  method->name = like->name;
  method->descriptor = like->descriptor;
  method->native_data = arena.New<SelectionError>(
      SelectionError{kind, arena.Copy(message),
                     std::exchange(group.failed_selections, method)});
  method->flags = kAccPublic | kAccAbstract;
  method->argument_slots = like->argument_slots;
  method->kind = Method::Kind::kThrowing;
  return method;
}

// The maximally specific superinterface methods (JVMS 5.4.3.3).
std::vector<Method*> MostSpecificMethods(const Class* klass, const Symbol* name,
                                         const Symbol* descriptor) {
  std::vector<Method*> found;
  for (const Class* super :
       std::span(klass->secondary_supers, klass->secondary_count)) {
    if (!super->is_interface()) continue;
    Method* method = super->DeclaredMethod(name, descriptor);
    if (method == nullptr || method->Is(kAccStatic | kAccPrivate) ||
        std::ranges::any_of(found, [super](const Method* other) {
          return other->holder->IsSubtypeOf(super);
        })) {
      continue;
    }
    std::erase_if(found, [super](const Method* other) {
      return super->IsSubtypeOf(other->holder);
    });
    found.push_back(method);
  }
  return found;
}

bool IsConcrete(const Method* method) { return !method->Is(kAccAbstract); }

Method* SelectDefault(const Class* klass, Method* resolved) {
  std::vector<Method*> candidates =
      MostSpecificMethods(klass, resolved->name, resolved->descriptor);
  if (candidates.empty()) {
    return MakeThrowing(klass, resolved, Throwable::kAbstractMethodError,
                        resolved->ExternalName());
  }
  if (std::ranges::none_of(candidates, IsConcrete)) return candidates.front();
  std::erase_if(candidates, [](Method* m) { return !IsConcrete(m); });
  if (candidates.size() == 1) return candidates.front();
  std::string message = "Conflicting default methods:";
  for (const Method* method : candidates) {
    absl::StrAppend(&message, " ", method->holder->name->view(), ".",
                    method->name->view());
  }
  return MakeThrowing(klass, resolved, Throwable::kIncompatibleClassChangeError,
                      message);
}

// The first in `klass` and its superclasses that has none of `excluded_flags`.
Method* FindInClasses(const Class* klass, const Symbol* name,
                      const Symbol* descriptor, uint16_t excluded_flags) {
  for (const Class* c = klass; c != nullptr; c = c->super) {
    Method* method = c->DeclaredMethod(name, descriptor);
    if (method == nullptr || method->Is(excluded_flags)) continue;
    // An interface has only the public instance methods of Object.
    if (c != klass && klass->is_interface() &&
        (!method->Is(kAccPublic) || method->is_static())) {
      continue;
    }
    return method;
  }
  return nullptr;
}

Method* SelectChecked(Class* receiver, const Selector& selector) {
  if (!receiver->IsSubtypeOf(selector.named)) {
    // The selector is about to be a key in the receiver's table.
    receiver->group->DependOn(*selector.named->group);
    if (selector.is_special) {
      return MakeThrowing(
          receiver, selector.method, Throwable::kIllegalAccessError,
          absl::StrCat("Receiver class ", receiver->ExternalName(),
                       " must be the current class or a subtype of interface ",
                       selector.named->ExternalName()));
    }
    return MakeThrowing(
        receiver, selector.method, Throwable::kIncompatibleClassChangeError,
        absl::StrCat("Class ", receiver->ExternalName(),
                     " does not implement the requested interface ",
                     selector.named->ExternalName()));
  }
  if (selector.is_special) return selector.method;
  Method* selected = SelectMethod(receiver, selector.method);
  if (selector.named->is_interface() &&
      !selected->Is(kAccPublic | kAccPrivate)) {
    return MakeThrowing(receiver, selected, Throwable::kIllegalAccessError,
                        absl::StrCat("'", selected->ExternalName(), "'"));
  }
  return selected;
}

}  // namespace

Field* FindField(Class* klass, const Symbol* name, const Symbol* descriptor) {
  for (; klass != nullptr; klass = klass->super) {
    if (Field* field = klass->DeclaredField(name, descriptor)) return field;
    for (const Class* direct : klass->interfaces) {
      // It lists itself and then its supertypes, depth first and once each.
      for (const Class* super :
           std::span(direct->secondary_supers, direct->secondary_count)) {
        if (Field* field = super->DeclaredField(name, descriptor)) return field;
      }
    }
  }
  return nullptr;
}

Method* FindMethod(Class* klass, const Symbol* name, const Symbol* descriptor) {
  if (Method* method = FindInClasses(klass, name, descriptor, 0)) return method;
  const std::vector<Method*> candidates =
      MostSpecificMethods(klass, name, descriptor);
  if (candidates.empty()) return nullptr;
  const auto concrete = std::ranges::find_if(candidates, IsConcrete);
  return concrete != candidates.end() ? *concrete : candidates.front();
}

Method* SelectMethod(Class* receiver, Method* resolved) {
  if (resolved->vtable_index != Method::kNoVtableIndex) {
    return receiver->vtable()[resolved->vtable_index];
  }
  if (!resolved->holder->is_interface() || resolved->Is(kAccPrivate)) {
    return resolved;
  }
  Method* selected = FindInClasses(
      receiver, resolved->name, resolved->descriptor, kAccStatic | kAccPrivate);
  return selected != nullptr ? selected : SelectDefault(receiver, resolved);
}

Selector* SelectorFor(Class* named, Method* resolved, bool is_special) {
  MutexLock lock(named->loader->mutex);
  Selector* first = named->selectors.Find(resolved);
  if (first != nullptr && first->is_special == is_special) return first;
  if (first != nullptr && first->twin != nullptr) return first->twin;
  Arena& arena = named->group->arena;
  auto* selector = arena.New<Selector>(
      Selector{.hash_code = resolved->hash() + named->name->hash(),
               .is_special = is_special,
               .named = named,
               .method = resolved,
               .twin = first});
  named->selectors.Insert(arena, resolved, selector);
  return selector;
}

Method* Select(Class* receiver, const Selector* selector) {
  if (Method* selected = receiver->selections.Find(selector)) return selected;
  Method* selected = SelectChecked(receiver, *selector);
  MutexLock lock(receiver->loader->mutex);
  receiver->selections.Insert(receiver->group->arena, selector, selected);
  return selected;
}

Method* SelectSpecial(Class* caller, Class* named, Method* resolved) {
  if (resolved->info->IsConstructor()) return resolved;
  const bool is_super_call =
      !named->is_interface() && named != caller && caller->IsSubclassOf(named);
  const Class* start = is_super_call ? caller->super : named;
  Method* selected =
      FindInClasses(start, resolved->name, resolved->descriptor, kAccStatic);
  return selected != nullptr ? selected : SelectDefault(start, resolved);
}

void RunThrowingMethod(Thread& thread, const Method* method, Ref receiver) {
  if (const auto* error =
          static_cast<SelectionError*>(method->native_data.load())) {
    Throw(thread, error->kind, error->message);
    return;
  }
  const std::string_view descriptor = method->descriptor->view();
  Throw(
      thread, Throwable::kAbstractMethodError,
      absl::StrCat(
          "Receiver class ", receiver.klass()->ExternalName(),
          " does not define or inherit an implementation of the resolved "
          "method 'abstract ",
          classfile::ExternalTypeName(classfile::ResultDescriptor(descriptor)),
          " ", method->name->view(), "(",
          classfile::ExternalParameters(descriptor), ")' of ",
          method->holder->is_interface() ? "interface " : "abstract class ",
          method->holder->ExternalName(), "."));
}

}  // namespace tenon::vm
