// More than half of a class file is the text in its constant pool, and most of
// that is in other classes too. So the copy that a VM keeps has, in place of
// each long text, the tag kSharedUtf8 and a pointer to a Symbol, which it
// holds. The parser and ConstantPool read such bytes as they read any others.
#ifndef TENON_CLASSFILE_SHARED_TEXT_H_
#define TENON_CLASSFILE_SHARED_TEXT_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/arena.h"
#include "base/function_ref.h"
#include "base/symbol.h"
#include "classfile/class_file.h"

namespace tenon::classfile {

inline constexpr uint8_t kSharedUtf8 =
    kSharedText | static_cast<uint8_t>(Tag::kUtf8);
inline constexpr size_t kSharedEntrySize = 1 + sizeof(uintptr_t);

// The size of the result of ShareText, whose long texts it visits. Nothing if
// the pool cannot be read to its end.
std::optional<size_t> MeasureSharing(ByteSpan original,
                                     FunctionRef<void(std::string_view)> visit);

// Takes any bytes. The result is empty if the pool cannot be read to its end.
ByteSpan ShareText(ByteSpan original, SymbolTable& symbols, Arena& arena);

// These take a result of ShareText.
std::string RestoreText(ByteSpan shared);
void ReleaseText(const uint8_t* shared, SymbolTable& symbols);

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_SHARED_TEXT_H_
