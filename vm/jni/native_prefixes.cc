#include "vm/jni/native_prefixes.h"

#include <ranges>
#include <string_view>
#include <utility>

#include "base/mutex.h"
#include "vm/core/symbols.h"

namespace tenon::vm::jni {
namespace {

constinit Mutex mutex;
[[clang::no_destroy]] constinit std::vector<std::string> all_prefixes
    TENON_GUARDED_BY(mutex);

std::vector<std::string> AllPrefixes() {
  const MutexLock lock(mutex);
  return all_prefixes;
}

Method* Sibling(const Method* method, std::string_view name) {
  return method->holder->DeclaredMethod(Hold(name), method->descriptor);
}

}  // namespace

void SetNativePrefixes(std::vector<std::string> in_order) {
  const MutexLock lock(mutex);
  all_prefixes = std::move(in_order);
}

const Method* WrapperOf(const Method* native) {
  std::string_view name = native->name->view();
  const std::vector<std::string> prefixes = AllPrefixes();
  for (const std::string& prefix : std::views::reverse(prefixes)) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  if (name.size() == native->name->view().size()) return nullptr;
  const Method* wrapper = Sibling(native, name);
  return wrapper != nullptr && !wrapper->Is(classfile::kAccNative) ? wrapper
                                                                   : nullptr;
}

Method* NativeWrappedBy(const Method* wrapper) {
  for (const std::string& prefix : AllPrefixes()) {
    Method* inner =
        Sibling(wrapper, prefix + std::string(wrapper->name->view()));
    if (inner == nullptr) continue;
    if (inner->Is(classfile::kAccNative)) return inner;
    wrapper = inner;
  }
  return nullptr;
}

}  // namespace tenon::vm::jni
