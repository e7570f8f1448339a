#include "vm/agents/lineage.h"

namespace tenon::vm::agents {

Lineage::Lineage(const classfile::ClassFile& loaded, Arena& arena)
    : arena(arena),
      file(loaded, {}),
      fields(arena.Copy(loaded.fields)),
      methods(arena.Copy(loaded.methods)),
      record_components(arena.Copy(loaded.record_components)),
      resolvable_indices(loaded.constant_pool.size()) {
  file.fields = fields;
  file.methods = methods;
  file.record_components = record_components;
}

classfile::ByteSpan Lineage::Keep(std::string_view bytes) {
  const uint32_t hash = HashText(bytes);
  const Blob* blob =
      kept_.Find(hash, [bytes](const Blob* b) { return b->bytes == bytes; });
  if (blob == nullptr) {
    blob = arena.New<Blob>(Blob{hash, arena.Copy(bytes)});
    kept_.Insert(arena, blob, blob);
  }
  return {reinterpret_cast<const uint8_t*>(blob->bytes.data()), bytes.size()};
}

}  // namespace tenon::vm::agents
