#include "vm/objects/method_types.h"

#include "vm/objects/known.h"
#include "vm/objects/objects.h"

namespace tenon::vm {
namespace {

constexpr const char* kMethodType = "java/lang/invoke/MethodType";
constinit KnownClass method_type(kMethodType);
constinit KnownField<Ref> result_type(kMethodType, "rtype");
constinit KnownField<Ref> parameter_types(kMethodType, "ptypes");

}  // namespace

bool IsMethodType(Ref object) { return method_type.HasInstance(object); }

std::vector<Class*> ClassesOfMethodType(Ref type) {
  const Ref parameters = parameter_types.Get(type);
  std::vector<Class*> classes;
  classes.reserve(parameters.length() + 1);
  for (int32_t i = 0; i < parameters.length(); ++i) {
    classes.push_back(ClassOfMirror(ElementAt(parameters, i)));
  }
  classes.push_back(ClassOfMirror(result_type.Get(type)));
  return classes;
}

std::string DescriptorOfMethodType(Ref type) {
  const std::vector<Class*> classes = ClassesOfMethodType(type);
  std::string descriptor = "(";
  for (const Class* parameter : std::span(classes).first(classes.size() - 1)) {
    descriptor += parameter->Descriptor();
  }
  return descriptor + ')' + classes.back()->Descriptor();
}

}  // namespace tenon::vm
