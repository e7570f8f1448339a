#include "vm/core/string_chars.h"

#include "classfile/modified_utf8.h"
#include "vm/core/pinned_fields.h"
#include "vm/memory/memory.h"

namespace tenon::vm {

StringChars::StringChars(Ref string)
    : value_(memory::Load(&string.At<HeapSlot>(pinned::kStringValue))),
      is_latin1_(string.At<Coder>(pinned::StringCoder()) == Coder::kLatin1) {}

std::string ToUtf8(Ref string) {
  const StringChars chars(string);
  return chars.is_latin1() ? classfile::ToModifiedUtf8(chars.latin1())
                           : classfile::ToModifiedUtf8(chars.utf16());
}

}  // namespace tenon::vm
