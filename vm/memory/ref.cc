#include "vm/memory/ref.h"

namespace tenon::vm {

constinit Address heap_base;
constinit Class** class_table = nullptr;

}  // namespace tenon::vm
