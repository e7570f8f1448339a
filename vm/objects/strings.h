// Making a java.lang.String, which string_chars.h reads. Text in C++ is
// modified UTF-8.

#ifndef TENON_VM_OBJECTS_STRINGS_H_
#define TENON_VM_OBJECTS_STRINGS_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "vm/core/handle.h"
#include "vm/core/string_chars.h"

namespace tenon::vm {

// These return null if they throw.
Ref NewString(Thread& thread, std::string_view text);
Ref NewString(Thread& thread, std::span<const uint16_t> utf16);
Ref InternString(Thread& thread, std::string_view text);

// Reaches no safepoint.
Ref InternString(Ref string);

}  // namespace tenon::vm

#endif  // TENON_VM_OBJECTS_STRINGS_H_
