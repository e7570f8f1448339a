#include "vm/classes/class_filter.h"

namespace tenon::vm {
namespace {

constinit std::span<const ClassFilter> all_filters;

}  // namespace

void SetClassFilters(std::span<const ClassFilter> filters) {
  all_filters = filters;
}

ParsedClass FilterClass(Thread& thread, const ClassDefinition& definition,
                        Arena& arena, ClassParser parse) {
  for (const ClassFilter filter : all_filters) {
    const ParsedClass found = filter(thread, definition, arena, parse);
    if (found.file != nullptr || thread.has_exception()) return found;
  }
  return {parse(definition)};
}

}  // namespace tenon::vm
