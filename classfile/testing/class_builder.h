// Assembles class files for tests.
#ifndef TENON_CLASSFILE_TESTING_CLASS_BUILDER_H_
#define TENON_CLASSFILE_TESTING_CLASS_BUILDER_H_

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "classfile/class_file.h"
#include "classfile/opcodes.h"

namespace tenon::classfile {

// Bytes written as a list of parts: {kAload0, kGetfield, U2(index), kIreturn}.
class Blob {
 public:
  Blob() = default;
  // NOLINTBEGIN(google-explicit-constructor): parts are listed in braces.
  Blob(int byte) : bytes_{static_cast<uint8_t>(byte)} {}
  Blob(Opcode opcode) : bytes_{static_cast<uint8_t>(opcode)} {}
  Blob(std::initializer_list<Blob> parts);
  // NOLINTEND(google-explicit-constructor)

  void Append(const Blob& other);
  const std::vector<uint8_t>& bytes() const { return bytes_; }
  int size() const { return static_cast<int>(bytes_.size()); }

 private:
  std::vector<uint8_t> bytes_;
};

Blob U2(int value);
Blob U4(int value);

struct MethodSpec {
  std::string_view name = "m";
  std::string_view descriptor = "()V";
  uint16_t flags = kAccStatic;
  int max_stack = 8;
  int max_locals = 8;
  Blob code = {};  // Empty for no Code attribute.
  std::vector<ExceptionHandler> handlers = {};
  std::vector<Blob> code_attributes = {};
  std::vector<Blob> attributes = {};
};

class ClassBuilder {
 public:
  explicit ClassBuilder(std::string_view name = "Test",
                        uint16_t version = kJava5,
                        std::string_view super = "java/lang/Object");

  // Each adds to the constant pool, and gives the new index.
  uint16_t Constant(Tag tag, const Blob& operands);
  uint16_t Utf8(std::string_view text);
  uint16_t Class(std::string_view name);
  uint16_t Member(Tag tag, std::string_view holder, std::string_view name,
                  std::string_view descriptor);

  Blob Attribute(std::string_view name, const Blob& body);
  void AddField(uint16_t flags, std::string_view name,
                std::string_view descriptor,
                const std::vector<Blob>& attributes = {});
  void AddMethod(const MethodSpec& method);
  void AddAttribute(std::string_view name, const Blob& body);

  std::vector<uint8_t> Build() const;
  // Dies if the class is malformed.
  const ClassFile& Parse(Arena& arena) const;

 private:
  uint16_t version_;
  Blob pool_;
  uint16_t pool_size_ = 1;
  Blob identity_;
  std::vector<Blob> fields_;
  std::vector<Blob> methods_;
  std::vector<Blob> attributes_;
};

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_TESTING_CLASS_BUILDER_H_
