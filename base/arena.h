#ifndef TENON_BASE_ARENA_H_
#define TENON_BASE_ARENA_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/mutex.h"
#include "base/units.h"

namespace tenon {

// Gives zeroed memory, aligned to 16, that is never freed.
using ChunkSource = void* (*)(Bytes size);

// The C++ heap, for data that lasts as long as the classes of a program do, and
// so is counted. Thread-safe.
class LastingMemory {
 public:
  // Zeroed, and aligned to 16.
  static void* Allocate(Bytes size);
  static void Free(void* memory, Bytes size);

  static Bytes size();
  // Gives free pages back to the system, if the size has fallen by megabytes.
  static void Trim();
};

// Bump allocation of zeroed memory that is freed all at once. No destructor of
// anything in it is ever run.
class Arena {
 public:
  enum class Sharing : uint8_t { kOneThread, kManyThreads };

  // For the length of one job, so it grows quickly.
  constexpr Arena() = default;
  // One that lasts, and so keeps little in reserve. With no source it takes
  // LastingMemory.
  constexpr explicit Arena(Sharing sharing, ChunkSource source = nullptr)
      : source_(source), sharing_(sharing), is_lasting_(true) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  // `alignment` is at most 16.
  void* Allocate(Bytes size, size_t alignment = 8) {
    if (sharing_ == Sharing::kOneThread) return Bump(size, alignment);
    MutexLock lock(mutex_);
    return Bump(size, alignment);
  }

  template <typename T, typename... Arguments>
  T* New(Arguments&&... arguments) {
    return new (Allocate(Bytes(sizeof(T)), alignof(T)))
        T(std::forward<Arguments>(arguments)...);
  }

  template <typename T>
  std::span<T> NewArray(size_t count) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may well be a pointer.
    T* first = static_cast<T*>(Allocate(Bytes(sizeof(T)) * count, alignof(T)));
    if constexpr (!std::is_trivially_default_constructible_v<T>) {
      for (size_t i = 0; i < count; ++i) new (first + i) T();
    }
    return {first, count};
  }

  template <typename T>
  std::span<std::remove_const_t<T>> Copy(std::span<T> source) {
    static_assert(std::is_trivially_copyable_v<T>);
    void* copy = Allocate(Bytes(source.size_bytes()), alignof(T));
    if (!source.empty()) {
      std::memcpy(copy, static_cast<const void*>(source.data()),
                  source.size_bytes());
    }
    return {static_cast<std::remove_const_t<T>*>(copy), source.size()};
  }

  // The copy is followed by a NUL.
  std::string_view Copy(std::string_view text) {
    char* copy = static_cast<char*>(Allocate(Bytes(text.size() + 1), 1));
    text.copy(copy, text.size());
    return {copy, text.size()};
  }

  // For an arena that is about to be stored with its source's memory: from now
  // on it allocates as a new one with no source would.
  void Seal();

  // What the arena has taken from the system.
  Bytes footprint() const { return footprint_; }
  // That, less the room that is left in its current chunk.
  Bytes used() const { return footprint_ - (end_ - top_); }

 private:
  friend class DraftArena;

  struct alignas(16) Chunk {
    Chunk* previous;
    Bytes size;  // With this header.
  };
  // The start of unused room, which a draft has handed back.
  struct Spare {
    Spare* next;
    Address end;
  };

  void* Bump(Bytes size, size_t alignment) {
    const Address start = top_.AlignUp(Bytes(alignment));
    if (start + size >= end_) return AllocateInNewChunk(size);
    top_ = start + size;
    return start.As();
  }
  void* AllocateInNewChunk(Bytes size);
  void* NewChunk(Bytes capacity);
  Bytes UsualChunkSize() const;
  void TakeSpare();
  void AddRoom(Address start, Address end);

  Address top_;
  Address end_;
  Chunk* newest_ = nullptr;
  Spare* spares_ = nullptr;
  ChunkSource source_ = nullptr;  // Null for the C++ heap.
  Bytes footprint_;
  Mutex mutex_;
  Sharing sharing_ = Sharing::kOneThread;
  bool is_lasting_ = false;
};

// For one thread's work that may yet fail. What it allocates is freed with it,
// unless it is kept. It borrows its parent's free room, so keeping wastes none.
// A parent may have many drafts at once.
class DraftArena : public Arena {
 public:
  explicit DraftArena(Arena& parent);
  DraftArena(const DraftArena&) = delete;
  DraftArena& operator=(const DraftArena&) = delete;
  ~DraftArena();

  // Gives it all to the parent. Allocate no more afterwards.
  void Keep();

 private:
  Arena* parent_;  // Null once it is kept.
  // The footprint begins at the parent's, which sets the size of chunks.
  Bytes inherited_;
  Address borrowed_start_;
  Address borrowed_end_;
};

}  // namespace tenon

#endif  // TENON_BASE_ARENA_H_
