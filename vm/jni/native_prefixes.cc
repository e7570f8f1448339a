// Each transformer that wraps a native method puts its prefix before the name
// that the one before it left.

#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "vm/agents/agents.h"
#include "vm/agents/environment.h"
#include "vm/core/universe.h"

namespace tenon::vm::agents {
namespace {

// In the order in which their transformers see a class.
std::vector<std::string> AllPrefixes() {
  std::vector<std::string> all;
  for (const bool retransformers : {false, true}) {
    for (Environment* env = Environment::First(); env != nullptr;
         env = env->next) {
      MutexLock lock(env->mutex);
      if (env->capabilities.can_retransform_classes == retransformers) {
        all.insert(all.end(), env->native_prefixes.begin(),
                   env->native_prefixes.end());
      }
    }
  }
  return all;
}

Method* Sibling(const Method* method, std::string_view name) {
  return method->holder->DeclaredMethod(Hold(name), method->descriptor);
}

}  // namespace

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

}  // namespace tenon::vm::agents
