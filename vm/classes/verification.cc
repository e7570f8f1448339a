#include "vm/classes/verification.h"

#include <optional>
#include <string_view>

#include "classfile/verifier/verifier.h"
#include "vm/classes/class_loading.h"
#include "vm/objects/exceptions.h"
#include "vm/settings/class_options.h"

namespace tenon::vm {
namespace {

using classfile::LoadedClass;

class LoaderHierarchy final : public classfile::ClassHierarchy {
 public:
  LoaderHierarchy(Thread& thread, Class* self, const classfile::ClassFile& file)
      : thread_(thread), self_(self), file_(file) {}

  const LoadedClass* Self() override { return Wrap(self_); }
  const LoadedClass* Load(std::string_view name) override {
    return Wrap(LoadClass(thread_, self_->loader, name));
  }
  const LoadedClass* SuperclassOf(const LoadedClass* loaded) override {
    return Wrap(Unwrap(loaded)->super);
  }
  const classfile::ClassFile& FileOf(const LoadedClass* loaded) override {
    return loaded == Self() ? file_ : *Unwrap(loaded)->file;
  }
  bool IsInPackageOfSelf(const LoadedClass* loaded) override {
    return self_->IsInSamePackageAs(Unwrap(loaded));
  }

 private:
  static const LoadedClass* Wrap(const Class* klass) {
    return reinterpret_cast<const LoadedClass*>(klass);
  }
  static const Class* Unwrap(const LoadedClass* loaded) {
    return reinterpret_cast<const Class*>(loaded);
  }

  Thread& thread_;
  Class* self_;
  const classfile::ClassFile& file_;
};

bool ThrowIfFailed(Thread& thread,
                   const std::optional<classfile::VerifyFailure>& failure) {
  using Kind = classfile::VerifyFailure::Kind;
  if (!failure) return true;
  if (failure->kind == Kind::kLoadFailed) return false;
  return Throw(thread,
               failure->kind == Kind::kVerifyError
                   ? Throwable::kVerifyError
                   : Throwable::kClassFormatError,
               failure->message);
}

}  // namespace

bool VerifyClass(Thread& thread, Class* klass) {
  LoaderHierarchy hierarchy(thread, klass, *klass->file);
  const auto [failure, record] = classfile::Verify(
      hierarchy,
      {.earlier = klass->verification,
       .record_in = class_options().record_verification ? &klass->group->arena
                                                        : nullptr});
  klass->verification = record;
  return ThrowIfFailed(thread, failure);
}

bool VerifyVersion(Thread& thread, Class* klass,
                   const classfile::ClassFile& file) {
  LoaderHierarchy hierarchy(thread, klass, file);
  return ThrowIfFailed(thread, classfile::Verify(hierarchy).failure);
}

}  // namespace tenon::vm
