// A class hierarchy for testing the verifier.
#ifndef TENON_CLASSFILE_TESTING_WORLD_H_
#define TENON_CLASSFILE_TESTING_WORLD_H_

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/arena.h"
#include "classfile/class_file.h"
#include "classfile/names.h"
#include "classfile/parser.h"
#include "classfile/testing/jdk.h"
#include "classfile/verifier/verifier.h"

namespace tenon::classfile {

struct LoadedClass : ClassFile {};

// The JDK's classes and those that a test defines, as if in one loader.
class World : public ClassHierarchy {
 public:
  void Define(const ClassFile& file) { classes_[file.name] = {file}; }
  void SetSelf(const ClassFile& file) {
    self_ = {file};
    loads_.clear();
  }

  VerifyResult Verify(const ClassFile& file,
                      const VerifyOptions& options = {}) {
    SetSelf(file);
    return classfile::Verify(*this, options);
  }
  // The failure's message, or "ok".
  std::string Verdict(const ClassFile& file,
                      const VerifyOptions& options = {}) {
    const std::optional failure = Verify(file, options).failure;
    return failure ? failure->message : "ok";
  }
  const std::string& loads() const { return loads_; }

  const LoadedClass* Self() override { return &self_; }
  const LoadedClass* Load(std::string_view name) override {
    loads_.append(name).push_back(' ');
    return Find(name);
  }
  const LoadedClass* SuperclassOf(const LoadedClass* loaded) override {
    return loaded->super_class_index == 0 ? nullptr
                                          : Find(loaded->super_name());
  }
  const ClassFile& FileOf(const LoadedClass* loaded) override {
    return *loaded;
  }
  bool IsInPackageOfSelf(const LoadedClass* loaded) override {
    return PackageOf(loaded->name) == PackageOf(self_.name);
  }

 private:
  const LoadedClass* Find(std::string_view name) {
    if (name == self_.name) return &self_;
    if (!classes_.contains(name)) {
      const ByteSpan bytes = JdkImage().FindClass(
          JdkImage().ModuleOfPackage(PackageOf(name)), name);
      if (bytes.empty()) return nullptr;
      Define(*Parse(bytes, arena_, {.trusted = true}).class_file);
    }
    return &classes_[name];
  }

  Arena arena_;
  std::unordered_map<std::string_view, LoadedClass> classes_;
  LoadedClass self_;
  std::string loads_;
};

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_TESTING_WORLD_H_
