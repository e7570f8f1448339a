#include "vm/core/metadata.h"

#include <algorithm>

#include "modules/module_entry.h"
#include "modules/module_graph.h"
#include "vm/core/loader.h"
#include "vm/core/member_index.h"

namespace tenon::vm {

bool Field::IsTrustedFinal() const {
  return Is(classfile::kAccFinal) &&
         (is_static() || holder->is_hidden || holder->is_record());
}

bool Method::IsHidden() const {
  // The two natives that switch stacks are not annotated.
  return holder->is_hidden || kind >= Kind::kThrowing ||
         Has(VmAnnotation::kHidden) ||
         (kind == Kind::kNative &&
          holder->name->view() == "jdk/internal/vm/Continuation");
}

std::string Method::ExternalName() const {
  return classfile::ExternalMethodName(holder->name->view(), name->view(),
                                       descriptor->view());
}

bool Class::is_record() const {
  return file != nullptr && file->has_record_attribute &&
         Is(classfile::kAccFinal) && super->name->view() == "java/lang/Record";
}

bool Class::IsSecondarySubtypeOf(const Class* other) const {
  if (other->is_array()) {
    return is_array() && component->IsSubtypeOf(other->component);
  }
  const uint32_t found = secondary_table.Probe(other->index);
  if (found != SupertypeTable::kCrowded) return found == other->index;
  const std::span<Class*> supers(secondary_supers, secondary_count);
  return std::ranges::find(supers, other) != supers.end();
}

bool Class::IsSubclassOf(const Class* other) const {
  const Class* klass = this;
  while (klass != nullptr && klass != other) klass = klass->super;
  return klass != nullptr;
}

bool Class::IsInSamePackageAs(const Class* other) const {
  if (is_array()) return component->IsInSamePackageAs(other);
  if (other->is_array()) return IsInSamePackageAs(other->component);
  return package == other->package;
}

modules::ModuleEntry* Class::module() const {
  if (is_array()) return component->module();
  return package != nullptr ? &package->module()
                            : &TheModuleGraph().java_base();
}

Class* Class::bottom() { return is_array() ? component->bottom() : this; }

Field* Class::DeclaredField(const Symbol* field_name,
                            const Symbol* descriptor) const {
  return FindMember(fields, field_name, descriptor);
}

Method* Class::DeclaredMethod(const Symbol* method_name,
                              const Symbol* descriptor) const {
  return FindMember(methods, method_name, descriptor);
}

std::string Class::ExternalName() const {
  std::string external = classfile::ExternalName(name->view());
  if (is_hidden) external[external.rfind('+')] = '/';
  if (!is_array() || component->is_primitive()) return external;
  return component->is_array() ? "[" + component->ExternalName()
                               : "[L" + component->ExternalName() + ";";
}

std::string Class::Descriptor() const {
  if (is_primitive()) return {classfile::DescriptorChar(type)};
  const std::string text(name->view());
  return is_array() ? text : "L" + text + ";";
}

}  // namespace tenon::vm
