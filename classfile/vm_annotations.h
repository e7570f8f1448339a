#ifndef TENON_CLASSFILE_VM_ANNOTATIONS_H_
#define TENON_CLASSFILE_VM_ANNOTATIONS_H_

#include "classfile/class_file.h"

namespace tenon::classfile {

// Searches the body of a RuntimeVisibleAnnotations attribute. A malformed one
// is no error until reflection reads it; the search just ends there.
VmAnnotations FindVmAnnotations(const ConstantPool& pool, ByteSpan annotations);

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_VM_ANNOTATIONS_H_
