#include "vm/recorder/output.h"

#include <algorithm>
#include <atomic>
#include <ctime>
#include <memory>
#include <utility>

#include "base/mutex.h"
#include "vm/recorder/chunk_file.h"
#include "vm/recorder/store.h"

namespace tenon::vm::recorder {
namespace {

using Ending = ChunkFile::Ending;

constinit std::atomic<int64_t> chunk_start = 0;
constinit std::atomic<int64_t> chunk_size = 0;
constinit std::atomic<int64_t> chunk_limit = INT64_MAX;
constinit std::atomic<bool> is_chunk_final = false;

// Chunks are told apart by their starts, even if the clock is set back.
Moment Now() {
  return {Ticks(), std::max(EpochNanoseconds(), chunk_start + 1)};
}

// Has the files while it lives. Threads wait for it, and write, while safe.
class Output {
 public:
  explicit Output(Thread& thread) TENON_NO_LOCK_ANALYSIS : thread_(thread) {
    const SafeScope safe(thread_);
    mutex_.Lock();
    if (state_ == nullptr) state_ = new State;
  }
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output() TENON_NO_LOCK_ANALYSIS {
    chunk_size = state_->file != nullptr ? state_->file->size() : 0;
    mutex_.Unlock();
  }

  void set_path(std::string path) { state_->path = std::move(path); }
  void set_metadata(std::string bytes) {
    state_->metadata = {state_->metadata.version + 1, std::move(bytes)};
  }
  bool has_file() const { return state_->file != nullptr; }

  // Ends any chunk, and begins the next at the same moment.
  void Rotate() {
    Batch rest;
    Moment now;
    {
      const Store::Access store;
      now = Now();
      if (has_file()) {
        rest = store->Take();
        store->BeginEpoch();
      }
      store->has_file = !state_->path.empty();
    }
    const SafeScope safe(thread_);
    std::unique_ptr<ChunkFile>& file = state_->file;
    if (file != nullptr) {
      file->Append(rest);
      file->Flush(state_->metadata, now,
                  is_chunk_final.exchange(false) ? Ending::kOfLastChunk
                                                 : Ending::kOfChunk);
    }
    chunk_start = now.epoch_nanoseconds;
    const std::string path = std::exchange(state_->path, {});
    file = path.empty() ? nullptr : ChunkFile::Create(path, now);
    if (file != nullptr) {
      file->Flush(state_->metadata, now, Ending::kNone);
    } else {
      Store::Access()->has_file = false;
    }
  }

  void Write(bool is_for_readers) {
    const Batch batch = Store::Access()->Take();
    const Moment now = Now();
    const SafeScope safe(thread_);
    state_->file->Append(batch);
    if (is_for_readers) {
      state_->file->Flush(state_->metadata, now, Ending::kNone);
    }
  }

 private:
  struct State {
    std::string path;  // Of the next chunk.
    Metadata metadata;
    std::unique_ptr<ChunkFile> file;
  };

  static inline constinit Mutex mutex_;
  static inline constinit State* state_ = nullptr;

  Thread& thread_;
};

}  // namespace

void BeginRecording(Thread& thread) {
  Output output(thread);
  if (Store::is_recording) return;
  Store::Access()->BeginEpoch();
  output.Rotate();
  Store::is_recording = true;
}

void EndRecording(Thread& thread) {
  Output output(thread);
  if (!Store::is_recording.exchange(false)) return;
  output.Rotate();
  Store::Access()->BeginEpoch();
}

void SetOutput(Thread& thread, std::string path) {
  Output output(thread);
  output.set_path(std::move(path));
  if (Store::is_recording) output.Rotate();
}

void SetMetadata(Thread& thread, std::string bytes) {
  Output(thread).set_metadata(std::move(bytes));
}

void Flush(Thread& thread) {
  Output output(thread);
  if (output.has_file()) output.Write(/*is_for_readers=*/true);
}

// Readers must not see the events yet: the metadata may lack their types.
void RelieveStore(Thread& thread) {
  if (!Store::is_write_due) return;
  Output output(thread);
  if (!Store::is_write_due.exchange(false)) return;
  if (output.has_file()) return output.Write(/*is_for_readers=*/false);
  const Store::Access store;
  if (store->IsClogged()) store->BeginEpoch();
}

void MarkChunkFinal() { is_chunk_final = true; }
int64_t ChunkStartNanoseconds() { return chunk_start; }
void SetChunkLimit(int64_t size) { chunk_limit = size; }
bool IsChunkFull() { return chunk_size > chunk_limit; }

int64_t EpochNanoseconds() {
  timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return now.tv_sec * kNanosecondsPerSecond + now.tv_nsec;
}

}  // namespace tenon::vm::recorder
