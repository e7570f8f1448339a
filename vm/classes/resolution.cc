#include "vm/classes/resolution.h"

#include "absl/strings/str_cat.h"
#include "vm/classes/access.h"
#include "vm/classes/class_loading.h"
#include "vm/classes/dispatch.h"
#include "vm/classes/initialization.h"
#include "vm/classes/loader_constraints.h"
#include "vm/classes/resolve_once.h"
#include "vm/core/symbols.h"
#include "vm/objects/exceptions.h"

namespace tenon::vm {
namespace {

using classfile::Tag;

std::string_view AccessWord(uint16_t flags) {
  if ((flags & classfile::kAccPrivate) != 0) return "private ";
  return (flags & classfile::kAccProtected) != 0 ? "protected " : "";
}

// `member` is a Field or a Method, which `describe` names for a message.
template <typename Member, typename Describe>
bool CheckUse(Thread& thread, Class* accessor, Class* named,
              const Member& member, uint16_t flags, const Describe& describe) {
  if (!CanAccessMember(thread, accessor, named, member.holder, flags)) {
    if (thread.has_exception()) return false;
    return Throw(
        thread, Throwable::kIllegalAccessError,
        absl::StrCat("class ", accessor->ExternalName(), " tried to access ",
                     (flags & classfile::kAccAbstract) != 0 ? "abstract " : "",
                     AccessWord(flags), describe(), " (",
                     DescribePlaces(accessor, member.holder), ")"));
  }
  const std::string_view type = ConstrainLoaders(
      member.descriptor->view(), accessor->loader, member.holder->loader);
  if (type.empty()) return true;
  return Throw(
      thread, Throwable::kLinkageError,
      absl::StrCat("loader constraint violation: when resolving ", describe(),
                   " the class loader ", accessor->loader->Describe(),
                   " of the current class, ", accessor->name->view(),
                   ", and the class loader ", member.holder->loader->Describe(),
                   " for the defining class, ", member.holder->name->view(),
                   ", have different Class objects for the type ", type,
                   " used in the signature (",
                   DescribePlaces(accessor, member.holder), ")"));
}

}  // namespace

Class* ResolveClass(Thread& thread, Class* holder, uint16_t index) {
  Class* resolved = ResolveOnce<Class>(thread, holder, index, [&]() -> Class* {
    const std::string_view name = holder->pool().ClassNameAt(index);
    if (name == holder->file->name) return holder;
    Class* klass = LoadClass(thread, holder->loader, name);
    if (klass == nullptr) return nullptr;
    if (const auto problem = ClassAccessProblem(holder, klass)) {
      return Throw(thread, Throwable::kIllegalAccessError, *problem);
    }
    return klass;
  });
  return resolved != nullptr && Reveal(thread, resolved) ? resolved : nullptr;
}

Field* ResolveField(Thread& thread, Class* accessor, Class* named,
                    const Symbol* name, const Symbol* descriptor) {
  Field* field = FindField(named, name, descriptor);
  if (field == nullptr) {
    return Throw(thread, Throwable::kNoSuchFieldError,
                 absl::StrCat("Class ", named->ExternalName(),
                              " does not have member field '",
                              classfile::ExternalTypeName(descriptor->view()),
                              " ", name->view(), "'"));
  }
  const auto describe = [field] {
    return absl::StrCat("field ", field->holder->ExternalName(), ".",
                        field->name->view());
  };
  return accessor == nullptr || CheckUse(thread, accessor, named, *field,
                                         field->flags, describe)
             ? field
             : nullptr;
}

Method* ResolveMethod(Thread& thread, Class* accessor, Class* named,
                      const Symbol* name, const Symbol* descriptor,
                      bool as_interface) {
  if (named->is_interface() != as_interface) {
    return Throw(
        thread, Throwable::kIncompatibleClassChangeError,
        absl::StrCat("Found ", as_interface ? "class " : "interface ",
                     named->ExternalName(), ", but ",
                     as_interface ? "interface" : "class", " was expected"));
  }
  Method* method = name->view() == "<init>"
                       ? named->DeclaredMethod(name, descriptor)
                       : FindMethod(named, name, descriptor);
  if (method == nullptr) {
    return Throw(
        thread, Throwable::kNoSuchMethodError,
        absl::StrCat("'",
                     classfile::ExternalMethodName(
                         named->name->view(), name->view(), descriptor->view()),
                     "'"));
  }
  const bool is_array_clone = named->is_array() && name->view() == "clone";
  const auto describe = [method] {
    return absl::StrCat("method '", method->ExternalName(), "'");
  };
  return accessor == nullptr || is_array_clone ||
                 CheckUse(thread, accessor, named, *method, method->flags,
                          describe)
             ? method
             : nullptr;
}

Field* ResolveField(Thread& thread, Class* holder, uint16_t index) {
  return ResolveOnce<Field>(thread, holder, index, [&]() -> Field* {
    const classfile::MemberRef member = holder->pool().MemberRefAt(index);
    Class* named = ResolveClass(thread, holder, member.class_index);
    if (named == nullptr) return nullptr;
    return ResolveField(thread, holder, named, Hold(member.name),
                        Hold(member.descriptor));
  });
}

Method* ResolveMethod(Thread& thread, Class* holder, uint16_t index) {
  return ResolveOnce<Method>(thread, holder, index, [&]() -> Method* {
    const classfile::MemberRef member = holder->pool().MemberRefAt(index);
    Class* named = ResolveClass(thread, holder, member.class_index);
    if (named == nullptr) return nullptr;
    return ResolveMethod(
        thread, holder, named, Hold(member.name), Hold(member.descriptor),
        holder->pool().TagAt(index) == Tag::kInterfaceMethodRef);
  });
}

}  // namespace tenon::vm
