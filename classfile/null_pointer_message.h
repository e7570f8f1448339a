#ifndef TENON_CLASSFILE_NULL_POINTER_MESSAGE_H_
#define TENON_CLASSFILE_NULL_POINTER_MESSAGE_H_

#include <cstdint>
#include <string>

#include "classfile/class_file.h"

namespace tenon::classfile {

// Says what the instruction at `bci` could not do, and which expression was
// null: `Cannot read field "next" because "this.head" is null`. Empty if the
// instruction throws no NullPointerException of its own accord. The method has
// code, which is verified or trusted.
std::string NullPointerMessage(const ConstantPool& pool,
                               const MethodInfo& method, uint32_t bci);

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_NULL_POINTER_MESSAGE_H_
