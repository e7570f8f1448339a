// -XX:MaxMetaspaceSize.

#ifndef TENON_VM_CLASSES_METADATA_LIMIT_H_
#define TENON_VM_CLASSES_METADATA_LIMIT_H_

#include "vm/core/metadata.h"

namespace tenon::vm {

// Before a class is defined. It may collect, and then throw and return false.
[[nodiscard]] bool CheckMetadataLimit(Thread& thread, const Loader* loader);

}  // namespace tenon::vm

#endif  // TENON_VM_CLASSES_METADATA_LIMIT_H_
