#include "vm/memory/ref.h"

namespace tenon::vm {

constinit Address heap_base;
constinit uint32_t heap_slot_size = sizeof(uint32_t);
constinit Class** class_table = nullptr;

}  // namespace tenon::vm
