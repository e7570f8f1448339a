#include "vm/core/loader.h"

#include "vm/core/known_field.h"
#include "vm/core/string_chars.h"
#include "vm/core/universe.h"

namespace tenon::vm {
namespace {

constinit KnownField<Ref> name_and_id("java/lang/ClassLoader", "nameAndId");

}  // namespace

Class* Loader::Find(std::string_view name) const {
  Class* klass = FindByText(classes, name);
  return klass != nullptr && !IsUnseen(klass) ? klass : nullptr;
}

std::string Loader::Describe() const {
  if (is_boot()) return "'bootstrap'";
  const Ref name = name_and_id.Get(java_object());
  return name ? ToUtf8(name) : java_object().klass()->ExternalName();
}

Loader* BootLoader() { return universe->boot_loader; }

Loader* PermanentLoaders() { return universe->loaders; }

void AddPermanentLoader(Loader& loader) {
  loader.next = universe->loaders;
  universe->loaders = &loader;
}

modules::ModuleGraph& TheModuleGraph() { return universe->module_graph; }

}  // namespace tenon::vm
