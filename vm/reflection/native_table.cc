#include "vm/reflection/native_table.h"

#include <string_view>

#include "vm/core/loader.h"

namespace tenon::vm {
namespace {

constinit std::span<const NativeTable> all_tables;

bool Names(std::string_view entry, const Method* method) {
  if (!entry.starts_with(method->name->view())) return false;
  entry.remove_prefix(method->name->view().size());
  return entry.empty() || entry == method->descriptor->view();
}

}  // namespace

void SetNativeTables(std::span<const NativeTable> tables) {
  all_tables = tables;
}

NativeFunction FindBuiltInNative(const Method* method) {
  if (!method->holder->loader->is_boot()) return nullptr;
  for (const NativeTable table : all_tables) {
    for (const NativeClass& natives : table()) {
      if (natives.name != method->holder->name->view()) continue;
      for (const NativeEntry& entry : natives.methods) {
        if (Names(entry.name, method)) return entry.function;
      }
    }
  }
  return nullptr;
}

}  // namespace tenon::vm
