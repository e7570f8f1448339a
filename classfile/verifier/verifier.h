// The bytecode verifier (JVMS 4.9 and 4.10).
#ifndef TENON_CLASSFILE_VERIFIER_VERIFIER_H_
#define TENON_CLASSFILE_VERIFIER_VERIFIER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "classfile/class_file.h"

namespace tenon::classfile {

// Stands for a class of the VM. The verifier only passes it back.
struct LoadedClass;

// The loaded classes, as the class under verification sees them.
class ClassHierarchy {
 public:
  virtual ~ClassHierarchy() = default;

  // The class under verification. Its superclasses are loaded.
  virtual const LoadedClass* Self() = 0;
  // Loads a class or interface through Self()'s loader. Null if that fails,
  // and then the verifier loads nothing more.
  virtual const LoadedClass* Load(std::string_view name) = 0;
  virtual const LoadedClass* SuperclassOf(const LoadedClass* loaded) = 0;
  virtual const ClassFile& FileOf(const LoadedClass* loaded) = 0;
  virtual bool IsInPackageOfSelf(const LoadedClass* loaded) = 0;
};

struct VerifyFailure {
  enum class Kind : uint8_t {
    kVerifyError,
    kClassFormatError,  // In a table that only the verifier can judge.
    kLoadFailed,        // The hierarchy knows why. The message is the name.
  };
  Kind kind;
  std::string message;
};

// Verifies every method of `hierarchy.Self()`. A class is loaded only if names
// alone cannot settle whether one type is assignable to another.
std::optional<VerifyFailure> Verify(ClassHierarchy& hierarchy);

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_VERIFIER_VERIFIER_H_
