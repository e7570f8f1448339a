// The spelling of names and descriptors (JVMS 4.2 and 4.3).
#ifndef TENON_CLASSFILE_NAMES_H_
#define TENON_CLASSFILE_NAMES_H_

#include <cstdint>
#include <string_view>

namespace tenon::classfile {

inline constexpr int kMaxArrayDimensions = 255;
inline constexpr int kMaxArgumentSlots = 255;

enum class NameRules : uint8_t {
  kUnqualified,
  kJavaIdentifiers,  // Class files before version 49.
};

bool IsFieldName(std::string_view name, NameRules rules = {});
bool IsMethodName(std::string_view name, NameRules rules = {});
// With slashes, or an array's descriptor.
bool IsClassName(std::string_view name, NameRules rules = {});
bool IsFieldDescriptor(std::string_view descriptor, NameRules rules = {});
bool IsMethodDescriptor(std::string_view descriptor, NameRules rules = {});

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_NAMES_H_
