// Where the store goes. Java decides when to flush, and names each chunk's
// file. What takes a thread is a safepoint.

#ifndef TENON_VM_RECORDER_OUTPUT_H_
#define TENON_VM_RECORDER_OUTPUT_H_

#include <cstdint>
#include <string>

#include "vm/core/thread.h"

namespace tenon::vm::recorder {

void BeginRecording(Thread& thread);
void EndRecording(Thread& thread);

// Ends the chunk, and begins one in that file; with no path, events stay in
// memory. Those that were in memory go to the new chunk.
void SetOutput(Thread& thread, std::string path);
void SetMetadata(Thread& thread, std::string bytes);
void Flush(Thread& thread);
// If Store::is_write_due.
void RelieveStore(Thread& thread);

// No other chunk will follow this one in its folder.
void MarkChunkFinal();
int64_t ChunkStartNanoseconds();
void SetChunkLimit(int64_t size);
bool IsChunkFull();

int64_t EpochNanoseconds();

}  // namespace tenon::vm::recorder

#endif  // TENON_VM_RECORDER_OUTPUT_H_
