#include "vm/objects/strings.h"

#include <algorithm>

#include "classfile/modified_utf8.h"
#include "vm/core/pinned_fields.h"
#include "vm/core/string_table.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"

namespace tenon::vm {
namespace {

// `fill` is given the new string's byte array.
template <typename Fill>
Ref MakeString(Thread& thread, size_t length, bool is_latin1,
               const Fill& fill) {
  const size_t size = is_latin1 ? length : length * 2;
  const Local value(
      thread,
      NewArray(thread, BasicType::kByte,
               static_cast<int32_t>(std::min<size_t>(size, INT32_MAX))));
  if (!value) return nullptr;
  fill(*value);
  const Ref string = NewInstance(thread, known::string.IfLoaded());
  if (!string) return nullptr;
  memory::Store(&string.At<HeapSlot>(pinned::kStringValue), *value);
  string.At<Coder>(pinned::StringCoder()) =
      is_latin1 ? Coder::kLatin1 : Coder::kUtf16;
  return string;
}

}  // namespace

Ref NewString(Thread& thread, std::string_view text) {
  const classfile::DecodedSize size = classfile::MeasureDecoded(text);
  return MakeString(thread, size.length, size.is_latin1, [&](Ref value) {
    if (size.is_latin1) {
      classfile::DecodeToLatin1(text, value.Elements<uint8_t>().data());
    } else {
      classfile::DecodeToUtf16(text, value.Elements<uint16_t>().data());
    }
  });
}

Ref NewString(Thread& thread, std::span<const uint16_t> utf16) {
  const bool is_latin1 =
      std::ranges::all_of(utf16, [](uint16_t unit) { return unit <= 0xff; });
  return MakeString(thread, utf16.size(), is_latin1, [&](Ref value) {
    if (is_latin1) {
      std::ranges::copy(utf16, value.Elements<uint8_t>().data());
    } else {
      std::ranges::copy(utf16, value.Elements<uint16_t>().data());
    }
  });
}

Ref InternString(Thread& thread, std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c > 0; })) {
    if (const Ref found = InternedStrings().Find(text)) return found;
  }
  const Ref string = NewString(thread, text);
  return string ? InternString(string) : nullptr;
}

Ref InternString(Ref string) { return InternedStrings().Intern(string); }

}  // namespace tenon::vm
