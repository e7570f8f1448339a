// The pieces and profiles of the archive in use.

#ifndef TENON_VM_COMPILATION_REUSE_STORE_H_
#define TENON_VM_COMPILATION_REUSE_STORE_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vm/compilation/reuse/transcript.h"
#include "vm/compilation/reuse/verdict.h"
#include "vm/core/metadata.h"

namespace tenon::vm::compiler {

// What an item is. A method's are in this order, and then oldest first; so of
// those for one entry, a later one is better.
struct Label {
  enum class Kind : uint8_t { kProfile, kQuick, kThorough };

  bool HasEntryOf(const Label& other) const {
    return kind != Kind::kProfile && is_at_loop == other.is_at_loop &&
           bci == other.bci;
  }

  MethodKey key;
  Kind kind;
  bool is_at_loop = false;
  uint16_t bci = 0;
  uint32_t position = 0;  // Of its body, in an archive.
};

struct Item {
  Label label;
  std::string_view body;
};

// The encoding in an archive.
struct Packed {
  // One that a piece or a profile knows by its fingerprint alone. Only the
  // JDK's classes stay in an archive, at their indices; any other has 0.
  struct NamedClass {
    uint64_t fingerprint;
    uint64_t index;
  };
  struct ArchivedMethod {
    uint32_t class_index;
    uint32_t method_index;
  };

  // Of the process that is being dumped.
  static std::string Encode(std::vector<Item> items);
  static Packed Decode(std::string_view encoded);

  std::span<const Label> ItemsOf(MethodKey key) const;
  bool HasCodeForCalls(MethodKey key) const;
  std::string_view BodyOf(const Label& label) const;

  uint64_t class_count = 0;
  std::span<const Label> labels;
  std::span<const NamedClass> classes;      // By fingerprint.
  std::span<const ArchivedMethod> methods;  // Those that have code.
  std::string_view bodies;
};

// Any running thread may use it. Nothing here reaches a safepoint.
class Store {
 public:
  static void Offer(std::string_view encoded) { offered_ = encoded; }
  static bool IsOffered() { return !offered_.empty(); }
  static Packed Offered() { return Packed::Decode(offered_); }
  // Makes it at the first call.
  static Store& Get();
  static Store* IfOpen() { return open_; }

  const Packed& packed() const { return packed_; }
  std::atomic<Verdict>& VerdictOn(const Label& label) {
    return verdicts_[&label - packed_.labels.data()];
  }

  void OnClassDefined(const Class& klass);
  // The newest, or null. It stays alive until the next safepoint.
  Class* FindClass(uint64_t fingerprint);

 private:
  Store();

  // Null unless the archive names a class with this fingerprint.
  const Packed::NamedClass* Named(uint64_t fingerprint) const;

  static inline constinit std::string_view offered_;
  static inline constinit std::atomic<Store*> open_ = nullptr;

  const Packed packed_;
  std::vector<std::atomic<Verdict>> verdicts_;
  // For each of the named classes, the newest that this run has defined.
  std::vector<std::atomic<uint32_t>> class_indices_;
};

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_REUSE_STORE_H_
