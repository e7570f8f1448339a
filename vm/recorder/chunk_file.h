// One file of a recording, which others may read while it grows.
//
//   header | constants events metadata? flush | constants events ...
//
// The header says how much is valid, and where the last checkpoint and metadata
// are. It is rewritten in one step after all else, so whatever ends the process
// leaves the file whole up to its last flush. Checkpoints link backwards.
//
// The header also says whether the chunk is finished. A stream leaves one that
// is, and the jfr tool reads no other. So the kernel is left to say so, should
// the process end first. Only one chunk is unfinished at a time.

#ifndef TENON_VM_RECORDER_CHUNK_FILE_H_
#define TENON_VM_RECORDER_CHUNK_FILE_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "vm/recorder/store.h"

namespace tenon::vm::recorder {

// One instant by both clocks.
struct Moment {
  int64_t ticks = 0;
  int64_t epoch_nanoseconds = 0;
};

// The description of all types, which Java writes.
struct Metadata {
  int64_t version = 0;
  std::string bytes;
};

// It keeps off the heap. After a failure, of which it warns, it writes no more.
class ChunkFile {
 public:
  enum class Ending : uint8_t { kNone, kOfChunk, kOfLastChunk };

  // Null if the system refuses.
  static std::unique_ptr<ChunkFile> Create(const std::string& path,
                                           Moment start);
  ChunkFile(const ChunkFile&) = delete;
  ChunkFile& operator=(const ChunkFile&) = delete;
  ~ChunkFile();

  // Readers see it after the next flush.
  void Append(const Batch& batch);
  void Flush(const Metadata& metadata, Moment now, Ending ending);

  int64_t size() const { return size_; }

 private:
  ChunkFile(int descriptor, std::string path, Moment start);

  std::string Checkpoint(uint8_t flags, std::string_view pools, int64_t ticks);
  std::string Header(int64_t size, Moment now, Ending ending) const;
  void Write(std::string_view bytes);
  void WriteAt(int64_t offset, std::string_view bytes);

  const int descriptor_;
  const std::string path_;
  const Moment start_;
  int64_t size_;
  int64_t checkpoint_offset_ = 0;
  int64_t metadata_offset_ = 0;
  int64_t metadata_version_ = -1;
  uint8_t generation_ = 0;
  bool has_failed_ = false;
};

}  // namespace tenon::vm::recorder

#endif  // TENON_VM_RECORDER_CHUNK_FILE_H_
