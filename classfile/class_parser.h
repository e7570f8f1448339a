// The parser's state, shared by its source files: parser.cc for the outline and
// the class's attributes, and parse_{constant_pool,members,code}.cc.
//
// A function that returns bool returns false after an error. Only the first
// error is kept. Reading past the end is one, and yields zeros, so a run of
// reads needs no test of its own: what follows merely fails again.
#ifndef TENON_CLASSFILE_CLASS_PARSER_H_
#define TENON_CLASSFILE_CLASS_PARSER_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "classfile/big_endian.h"
#include "classfile/class_file.h"
#include "classfile/message.h"
#include "classfile/names.h"
#include "classfile/parser.h"

namespace tenon::classfile {

template <typename Entry>
class TableJoiner;

class ClassParser {
 public:
  ClassParser(ByteSpan bytes, Arena& arena, const ParseOptions& options);

  ParseResult Run();

 private:
  struct Attribute {
    std::string_view name;
    uint32_t length;
    const uint8_t* body;
  };

  // With the attributes that are read only to see that they do not repeat.
  struct Reflection : ReflectionData {
    ByteSpan invisible_annotations;
    ByteSpan invisible_type_annotations;
    ByteSpan invisible_parameter_annotations;
  };

  // What an entry's text is used as. Each use is checked once.
  enum class Spelling : uint8_t {
    kFieldName,
    kMethodName,
    kFieldDescriptor,
    kMethodDescriptor,
  };

  // parser.cc
  bool ParseHeader();
  bool ParseIdentity();
  bool CheckClassFlags(uint16_t& flags);
  bool ParseInterfaces();
  bool ParseClassAttributes();
  bool ParseClassAttribute(const Attribute& attribute, Reflection& data);
  bool ParseInnerClasses(const Attribute& attribute);
  bool CheckInnerClassesAreDistinct();
  bool ParseEnclosingMethod(const Attribute& attribute);
  bool ParseBootstrapMethods(const Attribute& attribute);
  bool ParseRecord(const Attribute& attribute);
  bool ParseClassList(const Attribute& attribute, IndexTable& classes);
  bool ParseSoleIndex(const Attribute& attribute, Tag tag, uint16_t& index);

  // parse_constant_pool.cc
  bool ParseConstantPool();
  template <typename Offset>
  bool LocateConstants(uint16_t size);
  bool CheckReferences(uint32_t index);
  bool CheckMethodHandleTarget(uint32_t index);
  bool CheckText(uint32_t index);
  bool CheckMemberText(uint32_t index);
  bool IsSpelled(uint16_t index, Spelling spelling);
  // A `descriptor_index` of 0 checks the name alone.
  bool CheckFieldText(uint16_t name_index, uint16_t descriptor_index);
  bool CheckMethodText(uint16_t name_index, uint16_t descriptor_index);
  bool IllegalDescriptor(std::string_view kind, std::string_view name,
                         std::string_view descriptor);

  // parse_members.cc
  bool ParseFields();
  bool ParseField(FieldInfo& field);
  bool ParseConstantValue(const Attribute& attribute, FieldInfo& field);
  bool ParseMethods();
  bool ParseMethod(MethodInfo& method);
  bool ParseMethodHeader(MethodInfo& method);
  bool ParseMethodAttribute(const Attribute& attribute, MethodInfo& method,
                            Reflection& data);
  bool ParseCommonAttribute(const Attribute& attribute, Reflection& data);
  bool ParseReflectionAttribute(const Attribute& attribute, Reflection& data);
  bool ParseRawAttribute(const Attribute& attribute, ByteSpan& body);
  VmAnnotations VmAnnotationsIn(const ReflectionData& data) const;
  template <typename Member>
  bool CheckDistinct(std::span<Member> members, std::string_view kind);

  // parse_code.cc
  bool ParseCode(const Attribute& attribute, MethodInfo& method);
  bool ParseExceptionTable(Code& code);
  bool ParseCodeAttributes(Code& code);
  bool ParseLineNumbers(const Attribute& attribute, const Code& code,
                        TableJoiner<LineNumber>& all);
  bool ParseLocalVariables(const Attribute& attribute, const Code& code,
                           TableJoiner<LocalVariable>& all);
  bool CheckLocalVariablesAreDistinct(Table<LocalVariable> all,
                                      Table<LocalVariable> types);

  // Reading.
  bool Has(size_t size) {
    return size <= static_cast<size_t>(end_ - at_) || Truncated();
  }
  bool Skip(size_t size) {
    if (!Has(size)) return false;
    at_ += size;
    return true;
  }
  uint8_t U1() { return Skip(1) ? at_[-1] : 0; }
  uint16_t U2() { return Skip(2) ? ReadU2(at_ - 2) : 0; }
  uint32_t U4() { return Skip(4) ? ReadU4(at_ - 4) : 0; }
  template <typename Entry, size_t kCountSize>
  bool ReadTable(Table<Entry, kCountSize>& table) {
    table = Table<Entry, kCountSize>(at_);
    return Skip(kCountSize) && Skip(table.size() * table.kEntrySize);
  }
  // Calls `parse(attribute)` for each of a list, which must read its body.
  template <typename Parse>
  bool ForEachAttribute(Parse parse) {
    for (uint16_t count = U2(); count > 0; --count) {
      if (!Skip(6)) return false;
      const uint16_t name = ReadU2(at_ - 6);
      if (!Is(name, Tag::kUtf8)) {
        return Malformed("Attribute name has bad constant pool index {}",
                         {name});
      }
      if (!parse(Attribute{pool().Utf8At(name), ReadU4(at_ - 4), at_})) {
        return false;
      }
    }
    return !failed_;
  }
  // Checks that exactly the attribute's body has been read.
  bool Finish(const Attribute& attribute) {
    return at_ - attribute.body == attribute.length || WrongLength(attribute);
  }

  // Errors. Each returns false. `Malformed` adds " in class file NAME".
  [[gnu::cold]] bool Fail(
      std::string_view format, MessageArguments arguments = {},
      ParseError::Kind kind = ParseError::Kind::kClassFormatError);
  [[gnu::cold]] bool Malformed(std::string_view format,
                               MessageArguments arguments = {});
  [[gnu::cold]] bool Truncated();
  [[gnu::cold]] bool WrongLength(const Attribute& attribute);
  [[gnu::cold]] bool Repeated(const Attribute& attribute);

  const ConstantPool& pool() const { return file_.constant_pool; }
  bool Is(uint32_t index, Tag tag) const { return pool().TagAt(index) == tag; }
  bool IsOrZero(uint32_t index, Tag tag) const {
    return index == 0 || Is(index, tag);
  }
  bool Since(uint16_t version) const { return file_.major_version >= version; }
  bool strict() const { return !options_.trusted; }
  NameRules name_rules() const {
    return Since(kJava5) ? NameRules::kUnqualified
                         : NameRules::kJavaIdentifiers;
  }

  const uint8_t* at_;
  const uint8_t* end_;
  Arena& arena_;
  const ParseOptions& options_;
  ClassFile& file_;
  std::vector<uint8_t> checked_spellings_;  // By index, a bit for each.
  uint32_t bootstrap_methods_needed_ = 0;
  Tag module_tag_ = Tag::kInvalid;  // A kModule or kPackage that was seen.
  bool has_bootstrap_methods_ = false;
  bool failed_ = false;
  ParseError error_;
};

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_CLASS_PARSER_H_
