// The start of an archive's image, from which all its metadata is reached.

#ifndef TENON_VM_ARCHIVE_SNAPSHOT_H_
#define TENON_VM_ARCHIVE_SNAPSHOT_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "base/arena_map.h"
#include "vm/core/metadata.h"
#include "vm/core/universe.h"

namespace tenon::vm::archive {

// The sections beside the image.
inline constexpr std::string_view kHeapSection = "heap";
inline constexpr std::string_view kConditionsSection = "conditions";
inline constexpr std::string_view kListingSection = "listing";

// The class that LambdaMetafactory made when it was asked for `key`.
struct ArchivedLambda {
  std::string_view key;
  const classfile::ClassFile* file;
  const ArchivedLambda* next;
};

// An application's class file, parsed and verified. It is used by any loader
// that defines exactly these bytes.
struct ArchivedClass {
  const classfile::ClassFile* file;
  const classfile::VerificationRecord* verification;
  const ArchivedLambda* lambdas;
  ArchivedClass* next;  // With the same name.
};

struct Snapshot {
  Universe* universe = nullptr;
  std::span<Class*> classes;  // The class table.
  ArenaMap<Symbol, ArchivedClass> application_classes;
  // The code that the profiled run executed, and that the next will write to.
  std::span<uint8_t> busy_code;
  std::string_view compiled_code;  // See compiler/archiving.h.
  // What the module system warned of while it made the archived graph.
  std::span<std::string_view> boot_warnings;
  // How many archives came before it, for one program.
  uint32_t generation = 0;
  // How many of the run's classes named a file as their source, and could not
  // be archived all the same: they were not in it, or a supertype was not.
  uint32_t left_out = 0;
  bool has_boot_layer = false;
};

// What was restored, or null.
extern const Snapshot* restored;
// The entry for a class that was defined from the archive, or null.
const ArchivedClass* FindArchived(const Class* klass);

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVE_SNAPSHOT_H_
