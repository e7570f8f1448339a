#include "vm/core/known_field.h"

#include "base/check.h"
#include "vm/core/loader.h"
#include "vm/core/symbols.h"

namespace tenon::vm {

TENON_RARELY_CALLED Field* internal::FindKnownField(const char* class_name,
                                                    const char* name) {
  const Class* holder = BootLoader()->Find(class_name);
  if (holder == nullptr) {
    Fatal("%s is not loaded, to read %s", class_name, name);
  }
  const HeldSymbol symbol = Symbols().Find(name);
  for (Field& field : holder->fields) {
    if (field.name == symbol) return &field;
  }
  Fatal("the JDK has no field %s.%s", class_name, name);
}

}  // namespace tenon::vm
