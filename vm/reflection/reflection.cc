#include "vm/reflection/reflection.h"

#include <string>

#include "vm/classes/class_loading.h"
#include "vm/classes/initialization.h"
#include "vm/classes/resolution.h"
#include "vm/core/symbols.h"
#include "vm/objects/building.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/objects.h"
#include "vm/objects/strings.h"

namespace tenon::vm {
namespace {

constexpr uint16_t kFieldModifiers = 0x50df;
constexpr uint16_t kMethodModifiers = 0x1dff;

// What Field, Method and Constructor each declare for themselves.
struct MemberLayout {
  constexpr explicit MemberLayout(const char* name)
      : klass(name),
        holder(name, "clazz"),
        slot(name, "slot"),
        modifiers(name, "modifiers"),
        signature(name, "signature"),
        annotations(name, "annotations") {}

  KnownClass klass;
  KnownField<Ref> holder;
  KnownField<int32_t> slot;
  KnownField<int32_t> modifiers;
  KnownField<Ref> signature;
  KnownField<Ref> annotations;
};

struct ExecutableLayout : MemberLayout {
  constexpr explicit ExecutableLayout(const char* name)
      : MemberLayout(name),
        parameter_types(name, "parameterTypes"),
        exception_types(name, "exceptionTypes"),
        parameter_annotations(name, "parameterAnnotations") {}

  KnownField<Ref> parameter_types;
  KnownField<Ref> exception_types;
  KnownField<Ref> parameter_annotations;
};

constexpr char kField[] = "java/lang/reflect/Field";
constinit MemberLayout field_layout(kField);
constinit KnownField<Ref> field_name(kField, "name");
constinit KnownField<Ref> field_type(kField, "type");
constinit KnownField<bool> field_trusted_final(kField, "trustedFinal");

constexpr char kMethod[] = "java/lang/reflect/Method";
constinit ExecutableLayout method_layout(kMethod);
constinit KnownField<Ref> method_name(kMethod, "name");
constinit KnownField<Ref> method_return_type(kMethod, "returnType");
constinit KnownField<Ref> method_default(kMethod, "annotationDefault");

constinit ExecutableLayout constructor_layout("java/lang/reflect/Constructor");

constexpr char kComponent[] = "java/lang/reflect/RecordComponent";
constinit KnownClass component_class(kComponent);
constinit KnownField<Ref> component_holder(kComponent, "clazz");
constinit KnownField<Ref> component_name(kComponent, "name");
constinit KnownField<Ref> component_type(kComponent, "type");
constinit KnownField<Ref> component_accessor(kComponent, "accessor");
constinit KnownField<Ref> component_signature(kComponent, "signature");
constinit KnownField<Ref> component_annotations(kComponent, "annotations");
constinit KnownField<Ref> component_type_annotations(kComponent,
                                                     "typeAnnotations");

Ref LoadMirror(Thread& thread, Class* user, std::string_view descriptor) {
  return MirrorOrNull(LoadType(thread, user->loader, descriptor));
}

Ref NewParameterTypes(Thread& thread, const Method* method) {
  const std::string_view descriptor = method->descriptor->view();
  auto parameter = classfile::Parameters(descriptor).begin();
  return NewFilledArray(thread, known::klass,
                        classfile::ParameterCount(descriptor), [&](size_t) {
                          const std::string_view type = *parameter;
                          ++parameter;
                          return LoadMirror(thread, method->holder, type);
                        });
}

Ref NewExceptionTypes(Thread& thread, const Method* method) {
  const classfile::IndexTable checked =
      method->info->reflection().checked_exceptions;
  return NewFilledArray(thread, known::klass, checked.size(), [&](size_t i) {
    return MirrorOrNull(ResolveClass(thread, method->holder, checked[i]));
  });
}

bool DescribeMember(Thread& thread, ObjectBuilder& member, MemberLayout& layout,
                    Class* holder, ptrdiff_t slot, int32_t modifiers,
                    const classfile::ReflectionData& attributes) {
  return member.Set(layout.holder, MirrorOf(holder)) &&
         member.Set(layout.slot, static_cast<int32_t>(slot)) &&
         member.Set(layout.modifiers, modifiers) &&
         member.Set(layout.signature,
                    InternUtf8At(thread, holder, attributes.signature_index)) &&
         member.Set(layout.annotations,
                    NewAttributeBytes(thread, attributes.annotations));
}

ExecutableLayout* LayoutOf(Ref executable) {
  if (method_layout.klass.HasInstance(executable)) return &method_layout;
  if (constructor_layout.klass.HasInstance(executable)) {
    return &constructor_layout;
  }
  return nullptr;
}

}  // namespace

Ref NewReflectedMethod(Thread& thread, Method* method) {
  Class* holder = method->holder;
  const classfile::ReflectionData attributes = method->info->reflection();
  const bool is_constructor = method->info->IsConstructor();
  ExecutableLayout& layout =
      is_constructor ? constructor_layout : method_layout;
  ObjectBuilder result(thread, layout.klass);
  const bool described =
      DescribeMember(thread, result, layout, holder,
                     method - holder->methods.data(),
                     method->flags & kMethodModifiers, attributes) &&
      result.Set(layout.parameter_types, NewParameterTypes(thread, method)) &&
      result.Set(layout.exception_types, NewExceptionTypes(thread, method)) &&
      result.Set(layout.parameter_annotations,
                 NewAttributeBytes(thread, attributes.parameter_annotations));
  if (!described || is_constructor) return result.Finish();
  const std::string_view returned =
      classfile::ResultDescriptor(method->descriptor->view());
  result.Set(method_name, InternString(thread, method->name->view())) &&
      result.Set(method_return_type, LoadMirror(thread, holder, returned)) &&
      result.Set(method_default,
                 NewAttributeBytes(thread, attributes.annotation_default));
  return result.Finish();
}

Ref NewReflectedField(Thread& thread, Field* field) {
  Class* holder = field->holder;
  ObjectBuilder result(thread, field_layout.klass);
  DescribeMember(
      thread, result, field_layout, holder, field - holder->fields.data(),
      field->info->access_flags & kFieldModifiers, field->info->reflection()) &&
      result.Set(field_name, InternString(thread, field->name->view())) &&
      result.Set(field_type,
                 LoadMirror(thread, holder, field->descriptor->view())) &&
      result.Set(field_trusted_final, field->IsTrustedFinal());
  return result.Finish();
}

Ref NewRecordComponent(Thread& thread, Class* record,
                       const classfile::RecordComponent& component) {
  const classfile::ReflectionData attributes = component.reflection();
  Method* accessor = record->DeclaredMethod(
      Hold(component.name), Hold("()" + std::string(component.descriptor)));
  ObjectBuilder result(thread, component_class);
  result.Set(component_holder, MirrorOf(record)) &&
      result.Set(component_name, InternString(thread, component.name)) &&
      result.Set(component_type,
                 LoadMirror(thread, record, component.descriptor)) &&
      result.Set(component_accessor, accessor != nullptr
                                         ? NewReflectedMethod(thread, accessor)
                                         : nullptr) &&
      result.Set(component_signature,
                 InternUtf8At(thread, record, attributes.signature_index)) &&
      result.Set(component_annotations,
                 NewAttributeBytes(thread, attributes.annotations)) &&
      result.Set(component_type_annotations,
                 NewAttributeBytes(thread, attributes.type_annotations));
  return result.Finish();
}

Ref AllocateInstance(Thread& thread, Class* klass) {
  if (klass == nullptr) return Throw(thread, Throwable::kNullPointerException);
  if (klass->file == nullptr ||
      klass->Is(classfile::kAccInterface | classfile::kAccAbstract)) {
    return Throw(thread, Throwable::kInstantiationException,
                 klass->ExternalName());
  }
  if (klass == known::klass.IfLoaded()) {
    return Throw(thread, Throwable::kIllegalAccessException,
                 klass->ExternalName());
  }
  return InitializeClass(thread, klass) ? NewInstance(thread, klass) : nullptr;
}

Method* MethodOfReflected(Ref executable) {
  ExecutableLayout* layout = LayoutOf(executable);
  if (layout == nullptr) return nullptr;
  return &ClassOfMirror(layout->holder.Get(executable))
              ->methods[layout->slot.Get(executable)];
}

Field* FieldOfReflected(Ref field) {
  if (!field_layout.klass.HasInstance(field)) return nullptr;
  return &ClassOfMirror(field_layout.holder.Get(field))
              ->fields[field_layout.slot.Get(field)];
}

Ref ParameterTypesOfReflected(Ref executable) {
  ExecutableLayout* layout = LayoutOf(executable);
  return layout != nullptr ? layout->parameter_types.Get(executable) : nullptr;
}

int32_t ClassFileFlagsOf(Thread& /*thread*/, Class* klass) {
  while (klass->is_array()) klass = klass->component;
  if (klass->is_primitive()) {
    return classfile::kAccPublic | classfile::kAccFinal |
           classfile::kAccAbstract;
  }
  return klass->file->access_flags;
}

}  // namespace tenon::vm
