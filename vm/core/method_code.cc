#include "vm/core/method_code.h"

#include "classfile/reference_map.h"
#include "vm/core/class_group.h"

namespace tenon::vm {

Arena& ArenaOf(const Method& method) {
  return method.is_replaced
             ? *static_cast<const ReplacementCode*>(method.info->code)->arena
             : method.holder->group->arena;
}

const classfile::ReferenceMap& MethodCode::References() {
  const classfile::ReferenceMap* map =
      reference_map.load(std::memory_order_acquire);
  if (map == nullptr) {
    map =
        classfile::ReferenceMap::Build(method->holder->pool(), *method->info,
                                       ArenaOf(*method), frames_keep_variables);
    reference_map.store(map, std::memory_order_release);
  }
  return *map;
}

}  // namespace tenon::vm
