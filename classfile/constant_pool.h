// A class's constant pool (JVMS 4.4), read in place from the class bytes.
#ifndef TENON_CLASSFILE_CONSTANT_POOL_H_
#define TENON_CLASSFILE_CONSTANT_POOL_H_

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "base/symbol.h"
#include "classfile/big_endian.h"

namespace tenon::classfile {

enum class Tag : uint8_t {
  kInvalid = 0,  // Index 0, the slot after a long or double, or out of range.
  kUtf8 = 1,
  kInteger = 3,
  kFloat = 4,
  kLong = 5,
  kDouble = 6,
  kClass = 7,
  kString = 8,
  kFieldRef = 9,
  kMethodRef = 10,
  kInterfaceMethodRef = 11,
  kNameAndType = 12,
  kMethodHandle = 15,
  kMethodType = 16,
  kDynamic = 17,
  kInvokeDynamic = 18,
  kModule = 19,
  kPackage = 20,
};

// In a tag, it says that the entry is a pointer to a Symbol. See shared_text.h.
inline constexpr uint8_t kSharedText = 0x80;

inline const Symbol* ReadSharedText(const uint8_t* body) {
  uintptr_t address = 0;
  std::memcpy(&address, body, sizeof(address));
  return Address(address).As<const Symbol>();
}

enum class ReferenceKind : uint8_t {
  kGetField = 1,
  kGetStatic = 2,
  kPutField = 3,
  kPutStatic = 4,
  kInvokeVirtual = 5,
  kInvokeStatic = 6,
  kInvokeSpecial = 7,
  kNewInvokeSpecial = 8,
  kInvokeInterface = 9,
};

struct NameAndType {
  std::string_view name;
  std::string_view descriptor;
};

// A field, method or interface method reference.
struct MemberRef {
  uint16_t class_index;
  std::string_view name;
  std::string_view descriptor;
};

struct MethodHandleRef {
  ReferenceKind kind;
  uint16_t member_index;
};

// A dynamic constant or an invokedynamic call site.
struct DynamicRef {
  uint16_t bootstrap_index;  // Into ClassFile::bootstrap_methods.
  std::string_view name;
  std::string_view descriptor;
};

struct EntryShape {
  uint8_t size = 0;   // With the tag, without a Utf8's text; 0 if unknown.
  uint8_t since = 0;  // The first major version that has it.
};
extern const std::array<EntryShape, 256> kEntryShapes;  // By tag.

// The parser has checked every index that one entry holds to another. Only
// `TagAt` takes any index; the other accessors need an entry of their kind.
class ConstantPool {
 public:
  ConstantPool() = default;
  // `offsets[i]` is the position in `bytes` of entry i's tag, and 0 where there
  // is no entry.
  template <typename Offset>  // uint16_t or uint32_t.
  ConstantPool(const uint8_t* bytes, std::span<Offset> offsets)
      : bytes_(bytes),
        offsets_(offsets.data()),
        size_(static_cast<uint16_t>(offsets.size())),
        is_wide_(sizeof(Offset) == sizeof(uint32_t)) {}

  // One more than the last index.
  uint16_t size() const { return size_; }

  Tag TagAt(uint32_t index) const {
    if (index >= size_ || OffsetOf(index) == 0) return Tag::kInvalid;
    return static_cast<Tag>(bytes_[OffsetOf(index)] & ~kSharedText);
  }

  std::string_view Utf8At(uint32_t index) const {
    const uint8_t* entry = Body(index);
    if (entry[-1] >= kSharedText) return ReadSharedText(entry)->view();
    return {reinterpret_cast<const char*>(entry + 2), ReadU2(entry)};
  }
  int32_t IntegerAt(uint32_t index) const { return ReadS4(Body(index)); }
  float FloatAt(uint32_t index) const {
    return std::bit_cast<float>(ReadU4(Body(index)));
  }
  int64_t LongAt(uint32_t index) const {
    return static_cast<int64_t>(ReadU8(Body(index)));
  }
  double DoubleAt(uint32_t index) const {
    return std::bit_cast<double>(ReadU8(Body(index)));
  }
  std::string_view ClassNameAt(uint32_t index) const {
    return Utf8At(FirstOperand(index));
  }
  std::string_view StringAt(uint32_t index) const {
    return Utf8At(FirstOperand(index));
  }
  std::string_view MethodTypeAt(uint32_t index) const {
    return Utf8At(FirstOperand(index));
  }
  NameAndType NameAndTypeAt(uint32_t index) const {
    return {Utf8At(FirstOperand(index)), Utf8At(SecondOperand(index))};
  }
  MemberRef MemberRefAt(uint32_t index) const {
    const NameAndType member = NameAndTypeAt(SecondOperand(index));
    return {FirstOperand(index), member.name, member.descriptor};
  }
  MethodHandleRef MethodHandleAt(uint32_t index) const {
    const uint8_t* entry = Body(index);
    return {static_cast<ReferenceKind>(entry[0]), ReadU2(entry + 1)};
  }
  DynamicRef DynamicAt(uint32_t index) const {
    const NameAndType site = NameAndTypeAt(SecondOperand(index));
    return {FirstOperand(index), site.name, site.descriptor};
  }

  // The raw 16-bit operands of an entry that refers to others.
  uint16_t FirstOperand(uint32_t index) const { return ReadU2(Body(index)); }
  uint16_t SecondOperand(uint32_t index) const {
    return ReadU2(Body(index) + 2);
  }

 private:
  uint32_t OffsetOf(uint32_t index) const {
    return is_wide_ ? static_cast<const uint32_t*>(offsets_)[index]
                    : static_cast<const uint16_t*>(offsets_)[index];
  }
  const uint8_t* Body(uint32_t index) const {
    return bytes_ + OffsetOf(index) + 1;
  }

  const uint8_t* bytes_ = nullptr;
  const void* offsets_ = nullptr;
  uint16_t size_ = 0;
  bool is_wide_ = false;
};

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_CONSTANT_POOL_H_
