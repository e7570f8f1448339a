#include "vm/classes/access.h"

#include "absl/strings/str_cat.h"
#include "modules/access.h"
#include "modules/module_entry.h"
#include "vm/classes/resolution.h"
#include "vm/core/loader.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/identity_hash.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"

namespace tenon::vm {
namespace {

constinit KnownClass virtual_machine_error("java/lang/VirtualMachineError");

uint32_t IdentityOf(const modules::ModuleEntry& module) {
  const auto* root = reinterpret_cast<Root*>(module.vm_handle());
  return root != nullptr && root->Get()
             ? IdentityHash(*Thread::Current(), root->Get())
             : 0;
}

bool ListsAsNestMember(const Class* host, const Class* member) {
  if (host->file == nullptr) return false;
  for (const uint16_t index : host->file->nest_members) {
    if (host->pool().ClassNameAt(index) == member->name->view()) return true;
  }
  return false;
}

std::string DescribeModule(const Class* klass) {
  const modules::ModuleEntry* module = klass->module();
  std::string text = "unnamed module";
  if (module->is_named()) {
    text = absl::StrCat("module ", module->name()->view());
    if (module->version() != nullptr && !klass->loader->is_privileged) {
      absl::StrAppend(&text, "@", module->version()->view());
    }
  }
  return absl::StrCat(text, " of loader ", klass->loader->Describe());
}

}  // namespace

std::optional<std::string> ClassAccessProblem(Class* accessor, Class* target) {
  target = target->bottom();
  if (target->is_primitive() || accessor->IsInSamePackageAs(target)) return {};
  if (!target->Is(classfile::kAccPublic)) {
    return absl::StrCat("failed to access class ", target->ExternalName(),
                        " from class ", accessor->ExternalName(), " (",
                        DescribePlaces(target, accessor), ")");
  }
  if (modules::CanAccess(*accessor->module(), *target->package)) return {};
  return modules::ExplainRefusal(
      {accessor->ExternalName(), *accessor->bottom()->package,
       IdentityOf(*accessor->module())},
      {target->ExternalName(), *target->package,
       IdentityOf(*target->module())});
}

bool CanAccessMember(Thread& thread, Class* accessor, Class* named,
                     Class* holder, uint16_t flags) {
  if ((flags & classfile::kAccPublic) != 0 || accessor == holder) return true;
  if ((flags & classfile::kAccPrivate) != 0) {
    return AreNestmates(thread, accessor, holder);
  }
  if (accessor->IsInSamePackageAs(holder)) return true;
  if ((flags & classfile::kAccProtected) == 0 ||
      !accessor->IsSubclassOf(holder)) {
    return false;
  }
  return (flags & classfile::kAccStatic) != 0 ||
         named->IsSubclassOf(accessor) || accessor->IsSubclassOf(named);
}

Class* NestHostOf(Thread& thread, Class* klass) {
  if (Class* known_host = klass->nest_host) return known_host;
  Class* host = klass;
  if (klass->file != nullptr && klass->file->nest_host_index != 0) {
    Class* claimed = ResolveClass(thread, klass, klass->file->nest_host_index);
    if (virtual_machine_error.HasInstance(thread.exception)) return nullptr;
    // A claim that fails in any other way leaves the class in its own nest.
    thread.exception = nullptr;
    if (claimed != nullptr && claimed->IsInSamePackageAs(klass) &&
        ListsAsNestMember(claimed, klass)) {
      host = claimed;
    }
  }
  klass->nest_host = host;
  return host;
}

bool AreNestmates(Thread& thread, Class* first, Class* second) {
  const Class* host = NestHostOf(thread, first);
  return host != nullptr && host == NestHostOf(thread, second);
}

std::string DescribePlace(Class* klass) {
  return absl::StrCat(klass->ExternalName(), " is in ", DescribeModule(klass));
}

std::string DescribePlaces(Class* first, Class* second) {
  if (first->module() != second->module()) {
    return absl::StrCat(DescribePlace(first), "; ", DescribePlace(second));
  }
  return absl::StrCat(first->ExternalName(), " and ", second->ExternalName(),
                      " are in ", DescribeModule(first));
}

Thrown ThrowClassCast(Thread& thread, Class* from, Class* to) {
  return Throw(
      thread, Throwable::kClassCastException,
      absl::StrCat("class ", from->ExternalName(), " cannot be cast to class ",
                   to->ExternalName(), " (", DescribePlaces(from, to), ")"));
}

}  // namespace tenon::vm
