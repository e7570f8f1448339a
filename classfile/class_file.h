// A parsed class file: plain data that points into the class bytes and into the
// arena it was parsed in. The VM keeps it as its metadata, so tables stay in
// their class file form and are decoded as they are read.
//
// A member named `*_index` is a constant pool index of the kind that the JVMS
// prescribes, already checked; it is 0 when the class file gives none.
#ifndef TENON_CLASSFILE_CLASS_FILE_H_
#define TENON_CLASSFILE_CLASS_FILE_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/arena.h"
#include "classfile/big_endian.h"
#include "classfile/constant_pool.h"
#include "classfile/descriptor.h"

namespace tenon::classfile {

using ByteSpan = std::span<const uint8_t>;

inline constexpr uint16_t kOldestMajorVersion = 45;
inline constexpr uint16_t kNewestMajorVersion = 69;
inline constexpr uint16_t kPreviewMinorVersion = 0xffff;

// The major versions at which the format changed.
inline constexpr uint16_t kJava4 = 48;
inline constexpr uint16_t kJava5 = 49;
inline constexpr uint16_t kJava6 = 50;
inline constexpr uint16_t kJava7 = 51;
inline constexpr uint16_t kJava8 = 52;
inline constexpr uint16_t kJava9 = 53;
inline constexpr uint16_t kJava11 = 55;
inline constexpr uint16_t kJava12 = 56;
inline constexpr uint16_t kJava16 = 60;
inline constexpr uint16_t kJava17 = 61;

inline constexpr uint16_t kAccPublic = 0x0001;
inline constexpr uint16_t kAccPrivate = 0x0002;
inline constexpr uint16_t kAccProtected = 0x0004;
inline constexpr uint16_t kAccStatic = 0x0008;
inline constexpr uint16_t kAccFinal = 0x0010;
inline constexpr uint16_t kAccSuper = 0x0020;         // Classes.
inline constexpr uint16_t kAccSynchronized = 0x0020;  // Methods.
inline constexpr uint16_t kAccVolatile = 0x0040;      // Fields.
inline constexpr uint16_t kAccBridge = 0x0040;        // Methods.
inline constexpr uint16_t kAccTransient = 0x0080;     // Fields.
inline constexpr uint16_t kAccVarargs = 0x0080;       // Methods.
inline constexpr uint16_t kAccNative = 0x0100;
inline constexpr uint16_t kAccInterface = 0x0200;
inline constexpr uint16_t kAccAbstract = 0x0400;
inline constexpr uint16_t kAccStrict = 0x0800;
inline constexpr uint16_t kAccSynthetic = 0x1000;
inline constexpr uint16_t kAccAnnotation = 0x2000;
inline constexpr uint16_t kAccEnum = 0x4000;
inline constexpr uint16_t kAccModule = 0x8000;

// The annotations by which the JDK instructs its VM.
enum class VmAnnotation : uint8_t {
  kCallerSensitive,
  kHidden,
  kScoped,
  kChangesCurrentThread,
  kLambdaFormCompiled,
  kForceInline,
  kDontInline,
  kStable,
  kIntrinsicCandidate,
  kReservedStackAccess,
  kContended,
};

class VmAnnotations {
 public:
  bool Has(VmAnnotation annotation) const {
    return (bits_ & Bit(annotation)) != 0;
  }
  void Add(VmAnnotation annotation) { bits_ |= Bit(annotation); }

 private:
  static uint16_t Bit(VmAnnotation annotation) {
    return static_cast<uint16_t>(1U << static_cast<uint8_t>(annotation));
  }

  uint16_t bits_ = 0;
};

// How a table's entry is laid out in the class file.
template <typename Entry>
struct EntryFormat {
  static constexpr size_t kSize = sizeof(Entry);
  static Entry Decode(const uint8_t* p) { return Entry::Decode(p); }
};
template <>
struct EntryFormat<uint16_t> {
  static constexpr size_t kSize = 2;
  static uint16_t Decode(const uint8_t* p) { return ReadU2(p); }
};

// A count followed by that many entries, in one pointer. It yields entries by
// value. An absent table is empty.
template <typename Entry, size_t kCountSize = 2>
class Table {
 public:
  static constexpr size_t kEntrySize = EntryFormat<Entry>::kSize;

  class Iterator {
   public:
    explicit Iterator(const uint8_t* at) : at_(at) {}
    Entry operator*() const { return EntryFormat<Entry>::Decode(at_); }
    Iterator& operator++() {
      at_ += kEntrySize;
      return *this;
    }
    bool operator==(const Iterator&) const = default;

   private:
    const uint8_t* at_;
  };

  Table() = default;
  explicit Table(const uint8_t* count) : count_(count) {}

  bool present() const { return count_ != nullptr; }
  size_t size() const {
    if (!present()) return 0;
    return kCountSize == 1 ? *count_ : ReadU2(count_);
  }
  bool empty() const { return size() == 0; }
  Entry operator[](size_t i) const { return *Iterator(EntryAt(i)); }
  const uint8_t* entry_bytes() const { return EntryAt(0); }  // If present().
  // With the count; null if it is absent.
  ByteSpan bytes() const {
    return {count_, present() ? kCountSize + size() * kEntrySize : 0};
  }
  Iterator begin() const { return Iterator(present() ? EntryAt(0) : nullptr); }
  Iterator end() const {
    return Iterator(present() ? EntryAt(size()) : nullptr);
  }

 private:
  const uint8_t* EntryAt(size_t i) const {
    return count_ + kCountSize + i * kEntrySize;
  }

  const uint8_t* count_ = nullptr;
};

using IndexTable = Table<uint16_t>;  // Of constant pool indices.

struct ExceptionHandler {
  uint16_t start_bci;
  uint16_t end_bci;  // Exclusive.
  uint16_t handler_bci;
  uint16_t catch_type_index;  // 0 catches everything.

  bool Covers(uint32_t bci) const { return start_bci <= bci && bci < end_bci; }
  static ExceptionHandler Decode(const uint8_t* p) {
    return {ReadU2(p), ReadU2(p + 2), ReadU2(p + 4), ReadU2(p + 6)};
  }
};

struct LineNumber {
  uint16_t start_bci;
  uint16_t line;

  static LineNumber Decode(const uint8_t* p) {
    return {ReadU2(p), ReadU2(p + 2)};
  }
};

struct LocalVariable {
  uint16_t start_bci;
  uint16_t length;
  uint16_t name_index;
  uint16_t descriptor_index;  // In a table of types, the generic signature.
  uint16_t slot;

  static LocalVariable Decode(const uint8_t* p) {
    return {ReadU2(p), ReadU2(p + 2), ReadU2(p + 4), ReadU2(p + 6),
            ReadU2(p + 8)};
  }
};

// Reflection checks these, as the JVMS prescribes; the parser does not.
struct MethodParameter {
  uint16_t name_index;
  uint16_t access_flags;

  static MethodParameter Decode(const uint8_t* p) {
    return {ReadU2(p), ReadU2(p + 2)};
  }
};

struct InnerClass {
  uint16_t inner_class_index;
  uint16_t outer_class_index;
  uint16_t inner_name_index;
  uint16_t access_flags;

  static InnerClass Decode(const uint8_t* p) {
    return {ReadU2(p), ReadU2(p + 2), ReadU2(p + 4), ReadU2(p + 6)};
  }
};

// The attributes of code that running it does not need.
struct DebugTables {
  Table<LineNumber> line_numbers;
  Table<LocalVariable> local_variables;
  ByteSpan stack_map_table;  // The attribute's body, unchecked; empty if none.
};

class Code {
 public:
  ByteSpan bytecode;
  Table<ExceptionHandler> exception_table;  // Always present.
  uint16_t max_stack = 0;
  uint16_t max_locals = 0;

  DebugTables debug_tables() const;
  // The source line of the instruction at `bci`, or -1 if it is not recorded.
  int LineAt(uint32_t bci) const;

  // The tables follow `exception_table` in one class file.
  void PointTo(const DebugTables& tables);
  // For tables that lie anywhere.
  void CopyTables(Table<ExceptionHandler> handlers, const DebugTables& tables,
                  Arena& arena);

 private:
  // From `exception_table`; 0 if it is absent.
  uint32_t line_numbers_ = 0;
  uint32_t local_variables_ = 0;
  uint32_t stack_map_table_ = 0;
};

// What only reflection reads. Annotations are the bodies of the RuntimeVisible
// attributes, unchecked; a span's data() is null if its attribute is absent.
struct ReflectionData {
  uint16_t signature_index = 0;
  ByteSpan annotations;
  ByteSpan type_annotations;
  // Methods only.
  ByteSpan parameter_annotations;
  ByteSpan annotation_default;
  IndexTable checked_exceptions;
  Table<MethodParameter, 1> parameters;
};

// Most members have no ReflectionData, and the rest have little of it.
class Reflected {
 public:
  ReflectionData reflection() const;
  // Each span must follow its length, as an attribute's body does.
  void SetReflection(const ReflectionData& data, Arena& arena);

 private:
  // The signature's index and a bit for each attribute that is present, and
  // then the address of each. Null if there is nothing.
  const uintptr_t* words_ = nullptr;
};

struct MemberInfo : Reflected {
  std::string_view name;
  std::string_view descriptor;
  uint16_t access_flags = 0;
  VmAnnotations vm_annotations;  // Empty unless ParseOptions asked for them.

  bool Is(uint16_t any_of_flags) const {
    return (access_flags & any_of_flags) != 0;
  }
};

struct FieldInfo : MemberInfo {
  uint16_t constant_value_index = 0;  // Only a static field has one.
  BasicType type = BasicType::kVoid;
};

struct MethodInfo : MemberInfo {
  uint8_t argument_slots = 0;  // With the receiver, if there is one.
  BasicType result_type = BasicType::kVoid;
  const Code* code = nullptr;  // Null if abstract or native.

  bool IsConstructor() const { return name == "<init>"; }
  bool IsClassInitializer() const { return name == "<clinit>"; }
};

struct RecordComponent : Reflected {
  std::string_view name;
  std::string_view descriptor;
};

struct BootstrapMethod {
  uint16_t method_handle_index = 0;
  IndexTable arguments;
};

struct ClassFile : Reflected {
  ByteSpan bytes;  // As they were parsed. See OriginalBytes.
  ConstantPool constant_pool;
  uint16_t major_version = 0;
  uint16_t minor_version = 0;
  uint16_t access_flags = 0;
  uint16_t this_class_index = 0;
  uint16_t super_class_index = 0;  // 0 only in java/lang/Object.
  uint16_t source_file_index = 0;
  uint16_t nest_host_index = 0;
  uint16_t enclosing_class_index = 0;
  uint16_t enclosing_method_index = 0;  // A NameAndType.
  VmAnnotations vm_annotations;
  bool has_record_attribute = false;
  // In an archive: what the file would take, were it parsed for a loader, and
  // what the text that it was the first to bring would.
  uint32_t footprint = 0;
  uint32_t text_footprint = 0;
  mutable uint64_t fingerprint = 0;  // Until it is asked for.
  std::string_view name;
  IndexTable interfaces;
  std::span<const FieldInfo> fields;
  std::span<const MethodInfo> methods;
  std::span<const BootstrapMethod> bootstrap_methods;
  std::span<const RecordComponent> record_components;
  Table<InnerClass> inner_classes;
  IndexTable nest_members;
  IndexTable permitted_subclasses;  // The class is sealed if it is present().
  ByteSpan source_debug_extension;
  // The bytes that hold the symbols which it shares, or null. See
  // shared_text.h.
  const uint8_t* text_holder = nullptr;

  bool Is(uint16_t any_of_flags) const {
    return (access_flags & any_of_flags) != 0;
  }
  // Empty for java/lang/Object.
  std::string_view super_name() const {
    if (super_class_index == 0) return {};
    return constant_pool.ClassNameAt(super_class_index);
  }
  // Empty if it is not recorded.
  std::string_view source_file() const {
    if (source_file_index == 0) return {};
    return constant_pool.Utf8At(source_file_index);
  }
  // The class file itself, even if it shares text.
  std::string OriginalBytes() const;
  // A hash of those, the same in every process. It tells apart what differs
  // by accident, and does not resist a forger.
  uint64_t Fingerprint() const;
  // The member that this class declares, or null. A linear search.
  const FieldInfo* FindField(std::string_view field_name,
                             std::string_view descriptor) const;
  const MethodInfo* FindMethod(std::string_view method_name,
                               std::string_view descriptor) const;
};

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_CLASS_FILE_H_
