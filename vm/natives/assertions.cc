#include "vm/natives/assertions.h"

#include <span>

#include "vm/core/loader.h"
#include "vm/objects/building.h"
#include "vm/objects/objects.h"
#include "vm/objects/strings.h"
#include "vm/settings/options.h"

namespace tenon::vm {
namespace {

using Directives = std::span<const AssertionOptions::Directive>;

constexpr char kDirectives[] = "java/lang/AssertionStatusDirectives";
constinit KnownClass directives_class(kDirectives);
constinit KnownField<Ref> classes(kDirectives, "classes");
constinit KnownField<Ref> class_enabled(kDirectives, "classEnabled");
constinit KnownField<Ref> packages(kDirectives, "packages");
constinit KnownField<Ref> package_enabled(kDirectives, "packageEnabled");
constinit KnownField<bool> by_default(kDirectives, "deflt");

Ref NewNames(Thread& thread, Directives directives) {
  return NewFilledArray(
      thread, known::string, directives.size(),
      [&](size_t i) { return NewString(thread, directives[i].name); });
}

Ref NewStatuses(Thread& thread, Directives directives) {
  const Ref statuses = NewArray(thread, BasicType::kBoolean,
                                static_cast<int32_t>(directives.size()));
  for (size_t i = 0; statuses && i < directives.size(); ++i) {
    statuses.Elements<bool>()[i] = directives[i].enabled;
  }
  return statuses;
}

}  // namespace

bool DesiredAssertionStatus(Thread& /*thread*/, Class* klass) {
  return klass->file != nullptr &&
         options().assertions.DesiredStatus(klass->name->view(),
                                            klass->loader->is_boot());
}

Ref NewAssertionDirectives(Thread& thread) {
  const AssertionOptions& given = options().assertions;
  ObjectBuilder result(thread, directives_class);
  result.Set(by_default, given.by_default) &&
      result.Set(classes, NewNames(thread, given.classes)) &&
      result.Set(class_enabled, NewStatuses(thread, given.classes)) &&
      result.Set(packages, NewNames(thread, given.packages)) &&
      result.Set(package_enabled, NewStatuses(thread, given.packages));
  return result.Finish();
}

}  // namespace tenon::vm
