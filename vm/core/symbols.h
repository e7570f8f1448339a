// The one table of symbols, in which all names are interned.

#ifndef TENON_VM_CORE_SYMBOLS_H_
#define TENON_VM_CORE_SYMBOLS_H_

#include <string_view>

#include "base/symbol.h"

namespace tenon::vm {

SymbolTable& Symbols();

// Hold is for any text that a program supplies, as Intern is for ever.
inline HeldSymbol Hold(std::string_view text) { return Symbols().Hold(text); }
inline const Symbol* Intern(std::string_view text) {
  return Symbols().Intern(text);
}

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_SYMBOLS_H_
