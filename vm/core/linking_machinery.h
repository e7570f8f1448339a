#ifndef TENON_VM_CORE_LINKING_MACHINERY_H_
#define TENON_VM_CORE_LINKING_MACHINERY_H_

#include <algorithm>
#include <string_view>

namespace tenon::vm {

// Whether the class or package is of the library's own machinery for making and
// finding classes. How much of that runs depends on what the archive has made
// already, so its packages always count as defined, and its objects take no
// part in the program's sequence of identity hashes.
inline bool IsLinkingMachinery(std::string_view name) {
  constexpr std::string_view kRoots[] = {"java/lang/annotation",
                                         "java/lang/classfile",
                                         "java/lang/constant",
                                         "java/lang/invoke",
                                         "java/lang/runtime",
                                         "jdk/internal/classfile",
                                         "jdk/internal/constant",
                                         "jdk/internal/vm/annotation",
                                         "sun/invoke",
                                         "sun/net/www/protocol/jrt",
                                         "sun/reflect/annotation"};
  return std::ranges::any_of(
      kRoots, [name](auto root) { return name.starts_with(root); });
}

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_LINKING_MACHINERY_H_
