#ifndef TENON_VM_COMPILATION_REUSE_HISTORY_H_
#define TENON_VM_COMPILATION_REUSE_HISTORY_H_

#include <atomic>
#include <cstdint>

namespace tenon::vm::compiler {

struct Label;

// The part of a method's History that concerns archives.
struct ReuseHistory {
  // The archive's. It is due once archived code has stood in for the method.
  enum class Profile : uint8_t { kNeedless, kDue, kRestored };

  std::atomic<const Label*> last_piece = nullptr;  // Installed for calls.
  std::atomic<int32_t> calls_waited = 0;
  std::atomic<uint8_t> attempts_from_loops = 0;
  std::atomic<Profile> profile = Profile::kNeedless;
  std::atomic<bool> is_profile_kept = false;  // For the next archive.
};

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_REUSE_HISTORY_H_
