// What all the versions of a redefined class share. It lies in the group's
// arena and never moves, so C++ may hold any of it across a redefinition. It
// grows only by constants and attributes that no version had before.

#ifndef TENON_VM_AGENTS_LINEAGE_H_
#define TENON_VM_AGENTS_LINEAGE_H_

#include <algorithm>
#include <cstdint>
#include <span>

#include "base/arena.h"
#include "base/arena_map.h"
#include "base/symbol.h"
#include "classfile/class_file.h"
#include "vm/agents/changed_file.h"
#include "vm/core/metadata.h"

namespace tenon::vm::agents {

struct Version;

// A method as it was before a redefinition. Only frames that were running then,
// their stack traces and the compiler lead to it.
struct ObsoleteMethod {
  Method method;
  classfile::MethodInfo info;
  const Version* version;  // Null if it is as the class was loaded.
  ObsoleteMethod* next;
};

// An array that only grows. Those that it has outgrown stay readable.
template <typename T>
class GrowingArray {
 public:
  // `content` begins with all that anyone may be reading.
  std::span<T> Assign(std::span<const T> content, Arena& arena) {
    if (content.size() > room_.size()) {
      room_ = arena.NewArray<T>(std::max(content.size(), 2 * room_.size()));
    }
    std::ranges::copy(content, room_.begin());
    return room_.first(content.size());
  }

 private:
  std::span<T> room_;
};

struct Lineage {
  Lineage(const classfile::ClassFile& loaded, Arena& arena);

  // A copy, which is the same one for the same bytes.
  classfile::ByteSpan Keep(std::string_view bytes);

  Arena& arena;
  // The class's from its first redefinition on. Each version overwrites them.
  ChangedFile file;
  std::span<classfile::FieldInfo> fields;
  std::span<classfile::MethodInfo> methods;
  std::span<classfile::RecordComponent> record_components;

  GrowingArray<uint8_t> pool_bytes;
  GrowingArray<uint32_t> pool_offsets;
  GrowingArray<classfile::BootstrapMethod> bootstrap_methods;
  uint32_t resolvable_indices;  // That Class::resolved has room for.

  Version* current = nullptr;  // Null until the first redefinition.
  ObsoleteMethod* obsolete_methods = nullptr;

 private:
  struct Blob {
    uint32_t hash() const { return hash_code; }

    uint32_t hash_code;
    std::string_view bytes;
  };
  ArenaMap<Blob, const Blob> kept_;
};

}  // namespace tenon::vm::agents

#endif  // TENON_VM_AGENTS_LINEAGE_H_
