// Parses a class file and applies the format checks of JVMS 4.8.
#ifndef TENON_CLASSFILE_PARSER_H_
#define TENON_CLASSFILE_PARSER_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "base/arena.h"
#include "classfile/class_file.h"

namespace tenon::classfile {

struct ParseOptions {
  // The class is the JDK's own: its VM annotations count, and its text, its
  // flags, its debugging tables and the uniqueness of its members go unchecked.
  bool trusted = false;
  // Reads the VM annotations of a class that is not trusted.
  bool vm_annotations = false;
  bool preview_enabled = false;
  // The bytes are a result of ShareText.
  bool has_shared_text = false;
  // For messages. The caller compares it with the name that the class gives.
  std::string_view name;
};

struct ParseError {
  enum class Kind : uint8_t {
    kClassFormatError,
    kUnsupportedClassVersionError,
    kNoClassDefFoundError,  // The file describes a module.
  };
  Kind kind = Kind::kClassFormatError;
  std::string message;
};

struct ParseResult {
  ClassFile* class_file = nullptr;  // Null after an error.
  ParseError error;
};

// The result lies in `arena` and points into `bytes`, which are not copied.
ParseResult Parse(ByteSpan bytes, Arena& arena, const ParseOptions& options);

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_PARSER_H_
