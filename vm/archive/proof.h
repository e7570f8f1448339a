#ifndef TENON_VM_ARCHIVE_PROOF_H_
#define TENON_VM_ARCHIVE_PROOF_H_

#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_set>

#include "base/arena.h"
#include "vm/archive/profile.h"

namespace tenon::vm::archive {

// A class of an application that is linked into the runtime image has the path
// jrt:/MODULE/NAME. The bytes are empty if there is no such class.
inline constexpr std::string_view kInImage = "jrt:/";
std::span<const uint8_t> ClassInImage(std::string_view path, Arena& arena);

// Replaces each clue by the class that it fits, read from the profile's files
// into `arena`, or else drops it. A class may be in any folder of a jar, and in
// a jar within a jar. No clue and no path is left. Returns the fingerprints of
// the classes that were found.
std::unordered_set<uint64_t> Prove(Profile& profile, Arena& arena);

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVE_PROOF_H_
