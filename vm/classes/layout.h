// Where fields go.

#ifndef TENON_VM_CLASSES_LAYOUT_H_
#define TENON_VM_CLASSES_LAYOUT_H_

#include <cstdint>

#include "vm/core/metadata.h"

namespace tenon::vm {

// Sets the offsets of the instance fields, and the class's shape.
void LayOutInstances(Class* klass, Arena& arena);

struct MirrorLayout {
  uint32_t size;
  uint32_t static_references;
};
// Sets the offsets of the static fields, which begin at `start`.
MirrorLayout LayOutStatics(Class* klass, uint32_t start);

}  // namespace tenon::vm

#endif  // TENON_VM_CLASSES_LAYOUT_H_
