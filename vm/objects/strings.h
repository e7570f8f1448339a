// java.lang.String. Text in C++ is modified UTF-8.

#ifndef TENON_VM_OBJECTS_STRINGS_H_
#define TENON_VM_OBJECTS_STRINGS_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "vm/core/handle.h"
#include "vm/core/roots.h"

namespace tenon::vm {

// These return null if they throw.
Ref NewString(Thread& thread, std::string_view text);
Ref NewString(Thread& thread, std::span<const uint16_t> utf16);
Ref InternString(Thread& thread, std::string_view text);

// Reaches no safepoint.
Ref InternString(Ref string);

// A string's characters, in place: valid until the next safepoint.
class StringChars {
 public:
  explicit StringChars(Ref string);

  bool is_latin1() const { return is_latin1_; }
  int32_t length() const { return value_.length() >> (is_latin1_ ? 0 : 1); }
  std::span<const uint8_t> latin1() const { return value_.Elements<uint8_t>(); }
  std::span<const uint16_t> utf16() const {
    return {value_.Elements<uint16_t>().data(), static_cast<size_t>(length())};
  }
  uint16_t operator[](size_t i) const {
    return is_latin1_ ? latin1()[i] : utf16()[i];
  }

 private:
  Ref value_;
  bool is_latin1_;
};

std::string ToUtf8(Ref string);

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

}  // namespace tenon::vm

#endif  // TENON_VM_OBJECTS_STRINGS_H_
