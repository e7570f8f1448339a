// java.lang.Class.

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "classfile/names.h"
#include "vm/classes/access.h"
#include "vm/classes/class_loading.h"
#include "vm/classes/dispatch.h"
#include "vm/classes/initialization.h"
#include "vm/classes/resolution.h"
#include "vm/core/class_table.h"
#include "vm/natives/assertions.h"
#include "vm/natives/tables.h"
#include "vm/objects/building.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known_fields.h"
#include "vm/objects/strings.h"
#include "vm/reflection/reflection.h"

namespace tenon::vm {
namespace {

using classfile::InnerClass;

constinit KnownClass field_class("java/lang/reflect/Field");
constinit KnownClass method_class("java/lang/reflect/Method");
constinit KnownClass constructor_class("java/lang/reflect/Constructor");
constinit KnownClass component_class("java/lang/reflect/RecordComponent");
constinit KnownClass pool_class("jdk/internal/reflect/ConstantPool");
constinit KnownField<Ref> pool_owner("jdk/internal/reflect/ConstantPool",
                                     "constantPoolOop");
constinit KnownClass virtual_machine_error("java/lang/VirtualMachineError");

// Names and types

Class* ForName(Thread& thread, Ref binary_name, bool initialize, Ref loader,
               Class* /*caller*/) {
  if (!binary_name) return Throw(thread, Throwable::kNullPointerException);
  std::string name = ToUtf8(binary_name);
  if (name.find('/') != std::string::npos) {
    return Throw(thread, Throwable::kClassNotFoundException, name);
  }
  std::ranges::replace(name, '.', '/');
  // Programs probe loaders with a package's name and a dot.
  const size_t length = name.size() - (name.ends_with('/') ? 1 : 0);
  Class* klass = classfile::IsClassName(std::string_view(name.data(), length))
                     ? TryLoadClass(thread, LoaderOf(loader), name)
                     : nullptr;
  if (thread.has_exception()) return nullptr;
  if (klass == nullptr) {
    return Throw(thread, Throwable::kClassNotFoundException, name);
  }
  return !initialize || InitializeClass(thread, klass) ? klass : nullptr;
}

Class* GetPrimitiveClass(Thread& thread, Ref java_name) {
  const std::string name = ToUtf8(java_name);
  for (const BasicType type : kPrimitiveTypes) {
    Class* klass = PrimitiveClass(type);
    if (klass->name->view() == name) return klass;
  }
  return Throw(thread, Throwable::kClassNotFoundException, name);
}

Ref InitClassName(Thread& thread, Class* self) {
  const Ref name = InternString(thread, self->ExternalName());
  if (name) known::class_name.Set(MirrorOf(self), name);
  return name;
}

bool IsInstance(Thread& /*thread*/, Class* self, Ref object) {
  return object && !self->is_primitive() && object.klass()->IsSubtypeOf(self);
}

bool IsAssignableFrom(Thread& thread, Class* self, Class* other) {
  if (other == nullptr) return Throw(thread, Throwable::kNullPointerException);
  if (self->is_primitive() || other->is_primitive()) return self == other;
  return other->IsSubtypeOf(self);
}

Class* GetSuperclass(Thread& /*thread*/, Class* self) {
  return self->is_interface() ? nullptr : self->super;
}

Ref GetInterfaces(Thread& thread, Class* self) {
  return NewClassArray(thread, self->interfaces);
}

bool IsHidden(Thread& /*thread*/, Class* self) { return self->is_hidden; }

bool IsRecord(Thread& /*thread*/, Class* self) {
  return self->file != nullptr && self->is_record();
}

int32_t GetClassFileVersion(Thread& /*thread*/, Class* self) {
  if (self->file == nullptr) return classfile::kNewestMajorVersion;
  return self->file->minor_version << 16 | self->file->major_version;
}

// Attributes

classfile::ReflectionData AttributesOf(const Class* klass) {
  if (klass->file == nullptr) return {};
  return klass->file->reflection();
}

Ref GetGenericSignature(Thread& thread, Class* self) {
  return InternUtf8At(thread, self, AttributesOf(self).signature_index);
}

Ref GetAnnotations(Thread& thread, Class* self) {
  return NewAttributeBytes(thread, AttributesOf(self).annotations);
}

Ref GetTypeAnnotations(Thread& thread, Class* self) {
  return NewAttributeBytes(thread, AttributesOf(self).type_annotations);
}

Ref GetConstantPool(Thread& thread, Class* self) {
  if (self->file == nullptr) return nullptr;
  ObjectBuilder pool(thread, pool_class);
  pool.Set(pool_owner, MirrorOf(self));
  return pool.Finish();
}

// Members

Ref GetDeclaredFields(Thread& thread, Class* self, bool public_only) {
  if (self->file != nullptr && !LinkClass(thread, self)) return nullptr;
  std::vector<Field*> fields;
  for (Field& field : self->fields) {
    if (!public_only || field.Is(classfile::kAccPublic)) {
      fields.push_back(&field);
    }
  }
  return NewFilledArray(thread, field_class, fields.size(), [&](size_t i) {
    return NewReflectedField(thread, fields[i]);
  });
}

template <bool constructors>
Ref GetDeclaredExecutables(Thread& thread, Class* self, bool public_only) {
  if (self->file != nullptr && !LinkClass(thread, self)) return nullptr;
  std::vector<Method*> methods;
  for (Method& method : self->methods) {
    if (method.info->IsConstructor() == constructors &&
        !method.info->IsClassInitializer() &&
        (!public_only || method.Is(classfile::kAccPublic))) {
      methods.push_back(&method);
    }
  }
  return NewFilledArray(
      thread, constructors ? constructor_class : method_class, methods.size(),
      [&](size_t i) { return NewReflectedMethod(thread, methods[i]); });
}

Ref GetRecordComponents(Thread& thread, Class* self) {
  if (self->file == nullptr || !self->file->has_record_attribute) {
    return nullptr;
  }
  const auto components = self->file->record_components;
  return NewFilledArray(
      thread, component_class, components.size(), [&](size_t i) {
        return NewRecordComponent(thread, self, components[i]);
      });
}

// Nesting

// What the InnerClasses attribute of `klass` says of the class called `name`.
std::optional<InnerClass> FindInnerClass(const Class* klass,
                                         std::string_view name) {
  if (klass->file == nullptr) return std::nullopt;
  for (const InnerClass entry : klass->file->inner_classes) {
    if (klass->pool().ClassNameAt(entry.inner_class_index) == name) {
      return entry;
    }
  }
  return std::nullopt;
}

std::optional<InnerClass> OwnInnerClassEntry(const Class* klass) {
  if (klass->file == nullptr) return std::nullopt;
  return FindInnerClass(klass, klass->file->name);
}

bool IsMemberEntry(const Class* outer, InnerClass entry) {
  return entry.outer_class_index != 0 &&
         outer->pool().ClassNameAt(entry.outer_class_index) ==
             outer->file->name;
}

// A class cannot make itself another's member: the outer one has to agree.
bool CheckMembership(Thread& thread, Class* outer, Class* inner) {
  const std::optional<InnerClass> entry =
      FindInnerClass(outer, inner->name->view());
  if (entry && IsMemberEntry(outer, *entry)) {
    const Class* member = ResolveClass(thread, outer, entry->inner_class_index);
    if (member == nullptr) return false;
    if (member == inner) return true;
  }
  return ThrowFormatted(thread, Throwable::kIncompatibleClassChangeError,
                        "%s and %s disagree on InnerClasses attribute",
                        outer->ExternalName().c_str(),
                        inner->ExternalName().c_str());
}

Class* GetDeclaringClass(Thread& thread, Class* self) {
  const std::optional<InnerClass> entry = OwnInnerClassEntry(self);
  if (!entry || entry->outer_class_index == 0) return nullptr;
  Class* outer = ResolveClass(thread, self, entry->outer_class_index);
  return outer != nullptr && CheckMembership(thread, outer, self) ? outer
                                                                  : nullptr;
}

Ref GetDeclaredClasses(Thread& thread, Class* self) {
  std::vector<Class*> members;
  if (self->file != nullptr) {
    for (const InnerClass entry : self->file->inner_classes) {
      if (!IsMemberEntry(self, entry)) continue;
      members.push_back(ResolveClass(thread, self, entry.inner_class_index));
      if (members.back() == nullptr) return nullptr;
    }
  }
  return NewClassArray(thread, members);
}

Ref GetSimpleBinaryName(Thread& thread, Class* self) {
  const std::optional<InnerClass> entry = OwnInnerClassEntry(self);
  return entry ? InternUtf8At(thread, self, entry->inner_name_index) : nullptr;
}

// The class, and the method's name and descriptor if there is a method.
Ref GetEnclosingMethod(Thread& thread, Class* self) {
  if (self->file == nullptr || self->file->enclosing_class_index == 0) {
    return nullptr;
  }
  const uint16_t method = self->file->enclosing_method_index;
  return NewFilledArray(thread, known::object, 3, [&](size_t i) -> Ref {
    if (i == 0) {
      return MirrorOrNull(
          ResolveClass(thread, self, self->file->enclosing_class_index));
    }
    if (method == 0) return nullptr;
    const auto [name, descriptor] = self->pool().NameAndTypeAt(method);
    return InternString(thread, i == 1 ? name : descriptor);
  });
}

// Leaves out what cannot be resolved, unless the VM itself is in trouble.
std::vector<Class*> ResolveAvailable(Thread& thread, Class* holder,
                                     classfile::IndexTable indices) {
  std::vector<Class*> classes;
  for (const uint16_t index : indices) {
    if (Class* klass = ResolveClass(thread, holder, index)) {
      if (!klass->is_array()) classes.push_back(klass);
    } else if (virtual_machine_error.HasInstance(thread.exception)) {
      return {};
    } else {
      thread.TakeException();
    }
  }
  return classes;
}

Ref GetNestMembers(Thread& thread, Class* self) {
  Class* host = NestHostOf(thread, self);
  if (host == nullptr) return nullptr;
  std::vector<Class*> nest = {host};
  for (Class* member :
       ResolveAvailable(thread, host, host->file->nest_members)) {
    if (NestHostOf(thread, member) == host) nest.push_back(member);
    if (thread.has_exception()) break;
  }
  return thread.has_exception() ? nullptr : NewClassArray(thread, nest);
}

Ref GetPermittedSubclasses(Thread& thread, Class* self) {
  if (self->file == nullptr || !self->file->permitted_subclasses.present()) {
    return nullptr;
  }
  const std::vector<Class*> permitted =
      ResolveAvailable(thread, self, self->file->permitted_subclasses);
  return thread.has_exception() ? nullptr : NewClassArray(thread, permitted);
}

constexpr NativeEntry kClass[] = {
    {"registerNatives", DoNothing},
    {"forName0", kNative<ForName>},
    {"getPrimitiveClass", kNative<GetPrimitiveClass>},
    {"initClassName", kNative<InitClassName>},
    {"isInstance", kNative<IsInstance>},
    {"isAssignableFrom", kNative<IsAssignableFrom>},
    {"getSuperclass", kNative<GetSuperclass>},
    {"getInterfaces0", kNative<GetInterfaces>},
    {"isHidden", kNative<IsHidden>},
    {"isRecord0", kNative<IsRecord>},
    {"getClassFileVersion0", kNative<GetClassFileVersion>},
    {"getClassAccessFlagsRaw0", kNative<ClassFileFlagsOf>},
    {"desiredAssertionStatus0", kNative<DesiredAssertionStatus>},
    {"getGenericSignature0", kNative<GetGenericSignature>},
    {"getRawAnnotations", kNative<GetAnnotations>},
    {"getRawTypeAnnotations", kNative<GetTypeAnnotations>},
    {"getConstantPool", kNative<GetConstantPool>},
    {"getDeclaredFields0", kNative<GetDeclaredFields>},
    {"getDeclaredMethods0", kNative<GetDeclaredExecutables<false>>},
    {"getDeclaredConstructors0", kNative<GetDeclaredExecutables<true>>},
    {"getRecordComponents0", kNative<GetRecordComponents>},
    {"getDeclaringClass0", kNative<GetDeclaringClass>},
    {"getDeclaredClasses0", kNative<GetDeclaredClasses>},
    {"getSimpleBinaryName0", kNative<GetSimpleBinaryName>},
    {"getEnclosingMethod0", kNative<GetEnclosingMethod>},
    {"getNestHost0", kNative<NestHostOf>},
    {"getNestMembers0", kNative<GetNestMembers>},
    {"getPermittedSubclasses0", kNative<GetPermittedSubclasses>},
};

constexpr NativeClass kClasses[] = {{"java/lang/Class", kClass}};

}  // namespace

std::span<const NativeClass> ClassNatives() { return kClasses; }

}  // namespace tenon::vm
