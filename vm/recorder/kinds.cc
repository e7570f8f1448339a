#include "vm/recorder/kinds.h"

#include <iterator>

namespace tenon::vm::recorder {
namespace {

constexpr const char* kNames[] = {
#define TENON_NAME(name) "jdk." #name,
    TENON_FOR_EACH_RECORDED_KIND(TENON_NAME)
#undef TENON_NAME
};

}  // namespace

std::optional<Kind> KindOf(int64_t type_id) {
  for (size_t i = 0; i < std::size(kNames); ++i) {
    const auto kind = static_cast<Kind>(i);
    std::atomic<const Type*>& known = SettingsOf(kind).type;
    if (known == nullptr) known = FindType(kNames[i]);
    if (const Type* type = known; type != nullptr && type->id == type_id) {
      return kind;
    }
  }
  return std::nullopt;
}

const char* NameOf(Kind kind) { return kNames[static_cast<size_t>(kind)]; }

}  // namespace tenon::vm::recorder
