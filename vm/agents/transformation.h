// Showing class files to the agents' transformers.

#ifndef TENON_VM_AGENTS_TRANSFORMATION_H_
#define TENON_VM_AGENTS_TRANSFORMATION_H_

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "classfile/class_file.h"
#include "vm/classes/class_loading.h"
#include "vm/core/handle.h"

namespace tenon::vm::agents {

// One class file on its way through the transformers. Those that cannot
// retransform see it first, and only once; what they make of it is the
// *original*, from which every later retransformation starts.
class Transformation {
 public:
  // `redefined` is null for a class that is being loaded.
  Transformation(Thread& thread, const ClassDefinition& definition,
                 const Class* redefined)
      : thread_(thread),
        definition_(definition),
        redefined_(redefined),
        original_(definition.bytes),
        result_(definition.bytes) {}

  // Neither throws.
  void Transform();
  void Retransform();

  bool has_changed() const { return !results_.empty(); }
  // Both die with this object.
  classfile::ByteSpan original() const { return original_; }
  classfile::ByteSpan result() const { return result_; }

 private:
  struct Free {
    void operator()(uint8_t* bytes) const { std::free(bytes); }
  };

  void ShowTo(bool retransformers);

  Thread& thread_;
  const ClassDefinition& definition_;
  const Class* redefined_;
  classfile::ByteSpan original_;
  classfile::ByteSpan result_;
  std::vector<std::unique_ptr<uint8_t, Free>> results_;
};

// Lets the module of a changed class read the unnamed modules of the boot and
// application loaders, where agents' own classes are. Returns false if it
// throws.
[[nodiscard]] bool LetModuleReadAgents(Thread& thread, const Loader& loader,
                                       std::string_view class_name);

// Null if the package, which has slashes, is in the loader's unnamed module.
modules::ModuleEntry* NamedModuleOf(const Loader& loader,
                                    std::string_view package);
Ref ObjectOf(const modules::ModuleEntry& module);

}  // namespace tenon::vm::agents

#endif  // TENON_VM_AGENTS_TRANSFORMATION_H_
