#include "vm/core/universe.h"

#include "vm/core/symbols.h"

namespace tenon::vm {

constinit Universe* universe = nullptr;

SymbolTable& Symbols() { return universe->symbols; }

}  // namespace tenon::vm
