#ifndef TENON_VM_CORE_STRING_TABLE_H_
#define TENON_VM_CORE_STRING_TABLE_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "base/arena.h"
#include "base/mutex.h"
#include "vm/memory/root.h"

namespace tenon::vm {

// The table of interned strings, which holds them weakly.
class StringTable {
 public:
  Ref Find(std::string_view ascii);
  Ref Intern(Ref string);
  void VisitWeakly(RootVisitor visit);
  // For an archive. It stays there until it has to grow.
  void MoveTo(Arena& arena);

 private:
  // A hash of 0 marks an entry that was never used; a null string, a dead one.
  struct Entry {
    uint32_t hash;
    Root string;
  };

  template <typename Matches>
  Entry* Probe(uint32_t hash, const Matches& matches) TENON_REQUIRES(mutex_);
  void Rebuild() TENON_REQUIRES(mutex_);

  Mutex mutex_;
  std::span<Entry> entries_;
  bool owns_entries_ = false;
  size_t used_ = 0;
};

StringTable& InternedStrings();

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_STRING_TABLE_H_
