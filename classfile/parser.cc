#include "classfile/parser.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "classfile/class_parser.h"

namespace tenon::classfile {
namespace {

constexpr uint32_t kMagic = 0xcafebabe;
constexpr std::string_view kObject = "java/lang/Object";
constexpr uint16_t kClassFlags = kAccPublic | kAccFinal | kAccSuper |
                                 kAccInterface | kAccAbstract | kAccSynthetic |
                                 kAccAnnotation | kAccEnum | kAccModule;
constexpr uint16_t kInnerClassFlags =
    kClassFlags | kAccPrivate | kAccProtected | kAccStatic;

bool IsLoadable(Tag tag) {
  return (tag >= Tag::kInteger && tag <= Tag::kString) ||
         (tag >= Tag::kMethodHandle && tag <= Tag::kDynamic);
}

// Whether some class has two entries, or encloses itself by way of others.
bool IsContradictory(const ConstantPool& pool, Table<InnerClass> entries) {
  using Nesting = std::pair<std::string_view, std::string_view>;
  std::vector<Nesting> nestings;
  for (const InnerClass entry : entries) {
    nestings.emplace_back(pool.ClassNameAt(entry.inner_class_index),
                          entry.outer_class_index == 0
                              ? ""
                              : pool.ClassNameAt(entry.outer_class_index));
  }
  std::ranges::sort(nestings);
  if (std::ranges::adjacent_find(nestings, {}, &Nesting::first) !=
      nestings.end()) {
    return true;
  }
  // Follow each chain outwards, marking entries with the chain that met them.
  std::vector<const Nesting*> met_from(nestings.size());
  for (const Nesting& start : nestings) {
    for (std::string_view name = start.first;;) {
      const auto at =
          std::ranges::lower_bound(nestings, name, {}, &Nesting::first);
      if (at == nestings.end() || at->first != name) break;
      const Nesting*& mark = met_from[at - nestings.begin()];
      if (mark == &start) return true;
      if (mark != nullptr) break;
      mark = &start;
      name = at->second;
    }
  }
  return false;
}

}  // namespace

ParseResult Parse(ByteSpan bytes, Arena& arena, const ParseOptions& options) {
  return ClassParser(bytes, arena, options).Run();
}

ClassParser::ClassParser(ByteSpan bytes, Arena& arena,
                         const ParseOptions& options)
    : at_(bytes.data()),
      end_(bytes.data() + bytes.size()),
      arena_(arena),
      options_(options),
      file_(*arena.New<ClassFile>()) {
  file_.bytes = bytes;
  if (options.has_shared_text) file_.text_holder = bytes.data();
  file_.name = options.name.empty() ? "<Unknown>" : options.name;
}

ParseResult ClassParser::Run() {
  if (ParseHeader() && ParseConstantPool() && ParseIdentity() &&
      ParseInterfaces() && ParseFields() && ParseMethods() &&
      ParseClassAttributes() && at_ != end_) {
    Fail("Extra bytes at the end of class file {class}");
  }
  if (failed_) return {nullptr, std::move(error_)};
  return {&file_, {}};
}

bool ClassParser::ParseHeader() {
  if (!Has(8)) return false;
  if (const uint32_t magic = U4(); magic != kMagic) {
    return Malformed("Incompatible magic value {}", {magic});
  }
  const uint16_t minor = file_.minor_version = U2();
  const uint16_t major = file_.major_version = U2();
  const auto unsupported = [&](std::string_view format) {
    return Fail(format, {major, minor, kNewestMajorVersion},
                ParseError::Kind::kUnsupportedClassVersionError);
  };
  if (major < kOldestMajorVersion) {
    return unsupported(
        "{class} (class file version {}.{}) was compiled with an invalid major "
        "version");
  }
  if (major > kNewestMajorVersion) {
    return unsupported(
        "{class} has been compiled by a more recent version of the Java "
        "Runtime (class file version {}.{}), this version of the Java Runtime "
        "only recognizes class file versions up to {}.0");
  }
  if (!Since(kJava12) || minor == 0) return true;
  if (minor != kPreviewMinorVersion) {
    return unsupported(
        "{class} (class file version {}.{}) was compiled with an invalid "
        "non-zero minor version");
  }
  if (major != kNewestMajorVersion) {
    return unsupported(
        "{class} (class file version {}.{}) was compiled with preview features "
        "that are unsupported. This version of the Java Runtime only "
        "recognizes preview features for class file version {}.65535");
  }
  return options_.preview_enabled ||
         unsupported(
             "Preview features are not enabled for {class} (class file version "
             "{}.{}). Try running with '--enable-preview'");
}

bool ClassParser::ParseIdentity() {
  if (!Has(8)) return false;
  file_.access_flags = U2() & kClassFlags;
  if (!CheckClassFlags(file_.access_flags)) return false;
  if (module_tag_ != Tag::kInvalid) {
    return Malformed("Unknown constant tag {}",
                     {static_cast<uint8_t>(module_tag_)});
  }

  const uint16_t self = file_.this_class_index = U2();
  if (!Is(self, Tag::kClass)) {
    return Malformed("Invalid this class index {} in constant pool", {self});
  }
  if (pool().ClassNameAt(self).starts_with('[')) {
    return Malformed("Bad class name");
  }
  file_.name = pool().ClassNameAt(self);

  const uint16_t super = file_.super_class_index = U2();
  if (super == 0 ? file_.name != kObject : !Is(super, Tag::kClass)) {
    return Malformed("Invalid superclass index {}", {super});
  }
  if (file_.super_name().starts_with('[')) {
    return Malformed("Bad superclass name");
  }
  if (file_.Is(kAccInterface) && file_.super_name() != kObject) {
    return Malformed("Interfaces must have java.lang.Object as superclass");
  }
  return true;
}

// Also gives the flags of an old class file the meaning they had then.
bool ClassParser::CheckClassFlags(uint16_t& flags) {
  const auto has = [&flags](uint16_t any) { return (flags & any) != 0; };
  if (!Since(kJava9)) flags &= ~kAccModule;
  if (!Since(kJava6) && has(kAccInterface)) flags |= kAccAbstract;
  if (has(kAccModule)) {
    return Fail("{class} is not a class because access_flag ACC_MODULE is set",
                {}, ParseError::Kind::kNoClassDefFoundError);
  }
  const uint16_t foreign =
      has(kAccInterface) ? kAccSuper | kAccEnum : kAccAnnotation;
  const bool illegal =
      (has(kAccAbstract) ? has(kAccFinal) : has(kAccInterface)) ||
      (Since(kJava5) && has(foreign));
  return !illegal || !strict() ||
         Fail("Illegal class modifiers in class {class}: 0x{x}", {flags});
}

bool ClassParser::ParseInterfaces() {
  if (!ReadTable(file_.interfaces)) return false;
  std::vector<std::string_view> names;
  for (const uint16_t index : file_.interfaces) {
    if (!Is(index, Tag::kClass)) {
      return Malformed("Interface name has bad constant pool index {}",
                       {index});
    }
    const std::string_view name = pool().ClassNameAt(index);
    if (name.starts_with('[')) return Malformed("Bad interface name");
    if (strict()) names.push_back(name);
  }
  std::ranges::sort(names);
  const auto repeated = std::ranges::adjacent_find(names);
  return repeated == names.end() ||
         Malformed("Duplicate interface name \"{}\"", {*repeated});
}

bool ClassParser::ParseClassAttributes() {
  Reflection data;
  if (!ForEachAttribute([&](const Attribute& attribute) {
        return ParseClassAttribute(attribute, data);
      })) {
    return false;
  }
  file_.SetReflection(data, arena_);
  file_.vm_annotations = VmAnnotationsIn(data);
  if (file_.nest_host_index != 0 && file_.nest_members.present()) {
    return Malformed("Conflicting NestHost and NestMembers attributes");
  }
  if (bootstrap_methods_needed_ > file_.bootstrap_methods.size()) {
    return Malformed(has_bootstrap_methods_
                         ? "Short length on BootstrapMethods"
                         : "Missing BootstrapMethods attribute");
  }
  return !strict() || CheckInnerClassesAreDistinct();
}

bool ClassParser::ParseClassAttribute(const Attribute& attribute,
                                      Reflection& data) {
  const std::string_view name = attribute.name;
  if (name == "SourceFile") {
    return ParseSoleIndex(attribute, Tag::kUtf8, file_.source_file_index);
  }
  if (name == "SourceDebugExtension") {
    return ParseRawAttribute(attribute, file_.source_debug_extension);
  }
  if (name == "InnerClasses") return ParseInnerClasses(attribute);
  if (name == "EnclosingMethod" && Since(kJava5)) {
    return ParseEnclosingMethod(attribute);
  }
  if (name == "BootstrapMethods" && Since(kJava7)) {
    return ParseBootstrapMethods(attribute);
  }
  if (name == "NestHost" && Since(kJava11)) {
    return ParseSoleIndex(attribute, Tag::kClass, file_.nest_host_index);
  }
  if (name == "NestMembers" && Since(kJava11)) {
    return ParseClassList(attribute, file_.nest_members);
  }
  if (name == "Record" && Since(kJava16)) return ParseRecord(attribute);
  if (name == "PermittedSubclasses" && Since(kJava17)) {
    if (file_.Is(kAccFinal)) {
      return Malformed("PermittedSubclasses attribute in final class");
    }
    return ParseClassList(attribute, file_.permitted_subclasses);
  }
  return ParseCommonAttribute(attribute, data);
}

bool ClassParser::ParseInnerClasses(const Attribute& attribute) {
  if (file_.inner_classes.present()) return Repeated(attribute);
  if (!ReadTable(file_.inner_classes)) return false;
  for (const InnerClass entry : file_.inner_classes) {
    const uint16_t outer = entry.outer_class_index;
    if (!Is(entry.inner_class_index, Tag::kClass)) {
      return Malformed("inner_class_info_index {} has bad constant type",
                       {entry.inner_class_index});
    }
    if (!IsOrZero(outer, Tag::kClass)) {
      return Malformed("outer_class_info_index {} has bad constant type",
                       {outer});
    }
    if (outer != 0 && pool().ClassNameAt(outer).starts_with('[')) {
      return Malformed(
          "Outer class is an array class in InnerClasses attribute");
    }
    if (!IsOrZero(entry.inner_name_index, Tag::kUtf8)) {
      return Malformed("inner_name_index {} has bad constant type",
                       {entry.inner_name_index});
    }
    if (entry.inner_class_index == outer) {
      return Malformed("Class is both outer and inner class");
    }
    uint16_t flags = entry.access_flags & kInnerClassFlags;
    if (!CheckClassFlags(flags)) return false;
  }
  if (Since(kJava5)) return Finish(attribute);
  // Old compilers miscounted, and JVMs have always forgiven them.
  at_ = attribute.body;
  return Skip(attribute.length);
}

bool ClassParser::CheckInnerClassesAreDistinct() {
  if (!IsContradictory(pool(), file_.inner_classes)) return true;
  std::vector<uint64_t> entries;
  for (const InnerClass entry : file_.inner_classes) {
    entries.push_back(std::bit_cast<uint64_t>(entry));
  }
  std::ranges::sort(entries);
  if (Since(kJava5) && std::ranges::adjacent_find(entries) != entries.end()) {
    return Malformed("Duplicate entry in InnerClasses attribute");
  }
  // The JVMS allows it, but reflection would loop. HotSpot too ignores it.
  file_.inner_classes = {};
  return true;
}

bool ClassParser::ParseEnclosingMethod(const Attribute& attribute) {
  if (file_.enclosing_class_index != 0) return Repeated(attribute);
  if (attribute.length != 4) return WrongLength(attribute);
  file_.enclosing_class_index = U2();
  file_.enclosing_method_index = U2();
  if (!Is(file_.enclosing_class_index, Tag::kClass)) {
    return Malformed(
        "Invalid or out-of-range class index in EnclosingMethod attribute");
  }
  return IsOrZero(file_.enclosing_method_index, Tag::kNameAndType) ||
         Malformed(
             "Invalid or out-of-range method index in EnclosingMethod "
             "attribute");
}

bool ClassParser::ParseBootstrapMethods(const Attribute& attribute) {
  if (std::exchange(has_bootstrap_methods_, true)) return Repeated(attribute);
  const size_t count = U2();
  if (!Has(count * 4)) return false;
  const std::span methods = arena_.NewArray<BootstrapMethod>(count);
  file_.bootstrap_methods = methods;
  for (BootstrapMethod& method : methods) {
    method.method_handle_index = U2();
    if (!Is(method.method_handle_index, Tag::kMethodHandle)) {
      return Malformed("bootstrap_method_index {} has bad constant type",
                       {method.method_handle_index});
    }
    if (!ReadTable(method.arguments)) return false;
    for (const uint16_t argument : method.arguments) {
      if (!IsLoadable(pool().TagAt(argument))) {
        return Malformed("argument_index {} has bad constant type", {argument});
      }
    }
  }
  return Finish(attribute);
}

bool ClassParser::ParseRecord(const Attribute& attribute) {
  if (std::exchange(file_.has_record_attribute, true)) {
    return Repeated(attribute);
  }
  const size_t count = U2();
  if (!Has(count * 6)) return false;
  const std::span components = arena_.NewArray<RecordComponent>(count);
  file_.record_components = components;
  for (RecordComponent& component : components) {
    const uint16_t name = U2();
    const uint16_t descriptor = U2();
    if (!Is(name, Tag::kUtf8)) {
      return Malformed(
          "Invalid constant pool index {} for name in Record attribute",
          {name});
    }
    if (!Is(descriptor, Tag::kUtf8)) {
      return Malformed(
          "Invalid constant pool index {} for descriptor in Record attribute",
          {descriptor});
    }
    Reflection data;
    if (!CheckFieldText(name, descriptor) ||
        !ForEachAttribute([&](const Attribute& nested) {
          return ParseReflectionAttribute(nested, data);
        })) {
      return false;
    }
    component = {{}, pool().Utf8At(name), pool().Utf8At(descriptor)};
    component.SetReflection(data, arena_);
  }
  return Finish(attribute);
}

bool ClassParser::ParseClassList(const Attribute& attribute,
                                 IndexTable& classes) {
  if (classes.present()) return Repeated(attribute);
  if (!ReadTable(classes)) return false;
  for (const uint16_t index : classes) {
    if (!Is(index, Tag::kClass)) {
      return Malformed("Invalid constant pool index {} in {} attribute",
                       {index, attribute.name});
    }
  }
  return Finish(attribute);
}

bool ClassParser::ParseSoleIndex(const Attribute& attribute, Tag tag,
                                 uint16_t& index) {
  if (index != 0) return Repeated(attribute);
  if (attribute.length != 2) return WrongLength(attribute);
  index = U2();
  return Is(index, tag) ||
         Malformed("Invalid constant pool index {} in {} attribute",
                   {index, attribute.name});
}

bool ClassParser::Fail(std::string_view format, MessageArguments arguments,
                       ParseError::Kind kind) {
  if (!std::exchange(failed_, true)) {
    error_ = {kind, FormatMessage(format, arguments, file_.name)};
  }
  at_ = end_;
  return false;
}

bool ClassParser::Malformed(std::string_view format,
                            MessageArguments arguments) {
  return Fail(std::string(format) + " in class file {class}", arguments);
}

bool ClassParser::Truncated() { return Fail("Truncated class file"); }

bool ClassParser::WrongLength(const Attribute& attribute) {
  return Malformed("Wrong {} attribute length {}",
                   {attribute.name, attribute.length});
}

bool ClassParser::Repeated(const Attribute& attribute) {
  return Malformed("Multiple {} attributes", {attribute.name});
}

}  // namespace tenon::classfile
