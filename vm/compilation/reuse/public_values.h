// Which values may be built into code that leaves the process.
//
// None may, unless it is *public*: the JDK or a class file gives it, or the
// profile would. The code loads any other, and its transcript never mentions
// it.
//
//   Public                                    Because
//   What a class's initialiser sets a static  The value is compared with the
//   one field to by a constant instruction; the   that the bytes of the class
//   length of an array that it makes so; the  predict. So a wrong prediction
//   ordinal of a named enum constant          only costs a load.
//   All of a string literal                   It is in the constant pool.
//   The JDK's offsets, scales and modes       They describe layouts, not data.
//   A boolean that is only branched on        The branch's counts say as much.
//
// A reference is always folded, as it is a word of the data table that is
// filled at installation. The transcript has what a profile would show of it:
// its class, and whether it is null or the same as another.

#ifndef TENON_VM_COMPILATION_REUSE_PUBLIC_VALUES_H_
#define TENON_VM_COMPILATION_REUSE_PUBLIC_VALUES_H_

#include <cstdint>
#include <unordered_map>
#include <unordered_set>

#include "jit/runtime.h"
#include "vm/core/metadata.h"

namespace tenon::vm::compiler {

// It follows one compilation, to know where each object was found.
class PublicValues {
 public:
  void NoteLiteral(jit::ObjectHandle string) { literals_.insert(string); }

  // The instruction at `bci` is linked, and finds `value` in `object`.
  bool AdmitField(const Method& method, uint32_t bci, jit::ObjectHandle object,
                  jit::Value value);
  bool AdmitLength(jit::ObjectHandle array, jit::Value length) const;
  bool AdmitElement(jit::ObjectHandle array, jit::Value element) const;

 private:
  const Field* StaticThatHolds(jit::ObjectHandle object) const;

  // Strings, and the arrays of their bytes.
  std::unordered_set<jit::ObjectHandle> literals_;
  std::unordered_map<jit::ObjectHandle, const Field*> statics_;
};

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_REUSE_PUBLIC_VALUES_H_
