// The bytecode verifier (JVMS 4.9 and 4.10).
#ifndef TENON_CLASSFILE_VERIFIER_VERIFIER_H_
#define TENON_CLASSFILE_VERIFIER_VERIFIER_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/arena.h"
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

// What a successful verification learnt from the hierarchy, in the order that
// it asked. The same bytes verify again wherever the answers are the same. It
// is plain data, with its own copy of every name.
struct VerificationRecord {
  struct Fact {
    enum class Kind : uint8_t {
      kSuperclasses,      // `first` is their names, each followed by ';'.
      kAssignable,        // Class `first` to class `second`, if `holds`.
      kCommonSuperclass,  // Of `first` and `second` is `third`.
      kForeignProtected,  // In `first`, member `second` of type `third`.
    };
    Kind kind;
    bool holds = true;
    std::string_view first = {};
    std::string_view second = {};
    std::string_view third = {};

    auto operator<=>(const Fact&) const = default;
  };
  std::span<const Fact> facts;
};

struct VerifyOptions {
  // From a class with the same bytes. If its facts still hold, that is all.
  const VerificationRecord* earlier = nullptr;
  Arena* record_in = nullptr;  // Null if no record is wanted.
};

struct VerifyResult {
  std::optional<VerifyFailure> failure;
  const VerificationRecord* record = nullptr;  // `earlier`, a new one, or null.
};

// Verifies every method of `hierarchy.Self()`. A class is loaded only if names
// alone cannot settle whether one type is assignable to another.
VerifyResult Verify(ClassHierarchy& hierarchy,
                    const VerifyOptions& options = {});

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_VERIFIER_VERIFIER_H_
