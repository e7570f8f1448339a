#include "vm/recorder/chunk_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "vm/recorder/encoder.h"
#include "vm/recorder/last_write.h"
#include "vm/recorder/schema.h"
#include "vm/settings/messages.h"

namespace tenon::vm::recorder {
namespace {

constexpr std::string_view kMagicAndVersion("FLR\0\0\2\0\1", 8);
constexpr size_t kHeaderSize = 68;
// A reader sees from the generation that the header has changed. 0 says that
// the chunk is finished, and 255 would have readers wait.
constexpr uint8_t kLastGeneration = 254;
constexpr uint16_t kCompressedIntegers = 1;
constexpr uint16_t kLastChunk = 2;

// Zeroing four bytes around the generation changes nothing else. Before it is
// the lowest byte of the clock's frequency; after it are a spare byte and the
// high one of the flags.
constexpr size_t kGenerationOffset = kHeaderSize - 4;
static_assert(kLastWriteOffset == kGenerationOffset - 1 &&
              kNanosecondsPerSecond % 256 == 0);

constexpr int kMetadataEvent = 0;
constexpr int kCheckpointEvent = 1;
constexpr int kNoDuration = 0;
constexpr uint8_t kEndsFlush = 1;
constexpr uint8_t kHoldsHeader = 2;

void Warn(const std::string& path) {
  Print(stderr, "Tenon warning: the flight recorder cannot write %s: %s\n",
        path.c_str(), std::strerror(errno));
}

}  // namespace

std::unique_ptr<ChunkFile> ChunkFile::Create(const std::string& path,
                                             Moment start) {
  const int descriptor =
      open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (descriptor < 0) {
    Warn(path);
    return nullptr;
  }
  return std::unique_ptr<ChunkFile>(new ChunkFile(descriptor, path, start));
}

ChunkFile::ChunkFile(int descriptor, std::string path, Moment start)
    : descriptor_(descriptor),
      path_(std::move(path)),
      start_(start),
      size_(kHeaderSize) {
  generation_ = 1;
  WriteAt(0, Header(size_, start, Ending::kNone));
  PlanLastWrite(descriptor_);
}

ChunkFile::~ChunkFile() { close(descriptor_); }

void ChunkFile::WriteAt(int64_t offset, std::string_view bytes) {
  while (!bytes.empty() && !has_failed_) {
    const ssize_t count =
        pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (count > 0) {
      bytes.remove_prefix(count);
      offset += count;
    } else if (count == 0 || errno != EINTR) {
      Warn(path_);
      has_failed_ = true;
    }
  }
}

void ChunkFile::Write(std::string_view bytes) {
  WriteAt(size_, bytes);
  size_ += static_cast<int64_t>(bytes.size());
}

// For one that is written next.
std::string ChunkFile::Checkpoint(uint8_t flags, std::string_view pools,
                                  int64_t ticks) {
  const int64_t last = std::exchange(checkpoint_offset_, size_);
  Encoder event;
  event.Number(kCheckpointEvent).Number(ticks).Number(kNoDuration);
  event.Number(last != 0 ? last - size_ : 0).Number(flags);
  return event.Raw(pools).AsEvent();
}

std::string ChunkFile::Header(int64_t size, Moment now, Ending ending) const {
  Encoder header;
  header.Raw(kMagicAndVersion);
  for (const int64_t field :
       {size, checkpoint_offset_, metadata_offset_, start_.epoch_nanoseconds,
        now.epoch_nanoseconds - start_.epoch_nanoseconds, start_.ticks,
        kNanosecondsPerSecond}) {
    header.Fixed(field, sizeof(field));
  }
  header.Fixed(ending == Ending::kNone ? generation_ : 0, 1).Fixed(0, 1);
  header.Fixed(
      kCompressedIntegers | (ending == Ending::kOfLastChunk ? kLastChunk : 0),
      2);
  return header.Take();
}

void ChunkFile::Append(const Batch& batch) {
  if (!batch.constants.empty()) Write(Checkpoint(0, batch.constants, Ticks()));
  for (const std::string& piece : batch.events) Write(piece);
}

// The last checkpoint has a copy of the header, for whoever receives the file
// as a stream of bytes.
void ChunkFile::Flush(const Metadata& metadata, Moment now, Ending ending) {
  if (std::exchange(metadata_version_, metadata.version) != metadata.version) {
    metadata_offset_ = size_;
    Encoder event;
    event.Number(kMetadataEvent).Number(now.ticks).Number(kNoDuration);
    Write(event.Number(metadata.version).Raw(metadata.bytes).AsEvent());
  }
  Encoder pools;  // One, with one entry, whose key is 1.
  pools.Number(1).Number(FindType("jdk.types.ChunkHeader")->id);
  pools.Number(1).Number(1).Number(kHeaderSize);
  pools.Raw(std::string(kHeaderSize, '\0'));
  std::string event =
      Checkpoint(kEndsFlush | kHoldsHeader, pools.bytes(), now.ticks);
  generation_ = generation_ % kLastGeneration + 1;
  const std::string header =
      Header(size_ + static_cast<int64_t>(event.size()), now, ending);
  Write(event.replace(event.size() - kHeaderSize, kHeaderSize, header));
  WriteAt(0, header);
  if (ending != Ending::kNone) CancelLastWrite();
}

}  // namespace tenon::vm::recorder
