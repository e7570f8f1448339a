// The types that the JDK expects its VM to record. It numbers them anew for
// each build, so they are read from its own description, by name.

#ifndef TENON_VM_RECORDER_SCHEMA_H_
#define TENON_VM_RECORDER_SCHEMA_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "vm/core/thread.h"

namespace tenon::vm::recorder {

struct Type {
  int64_t id = 0;
  // What an event has after its start time and before its fields.
  bool has_duration = false;
  bool has_thread = false;
  bool has_trace = false;
  // For each field, with those of a structure in its place: the type of the
  // pool that it is a key of, or 0.
  std::vector<int64_t> pools;
};

// Does nothing the second time. Returns false if it throws.
[[nodiscard]] bool LoadSchema(Thread& thread);

// Null if there is none, or the schema is not loaded. It lasts.
const Type* FindType(std::string_view name);

}  // namespace tenon::vm::recorder

#endif  // TENON_VM_RECORDER_SCHEMA_H_
