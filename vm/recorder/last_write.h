// A write to a file that is made as the process ends, even by SIGKILL.
//
// When a thread ends, the kernel zeroes the four bytes that it has named by
// set_tid_address(2), provided that another thread still shares its memory. So
// two threads name the same bytes of a mapped file, and sleep: whichever goes
// first is not the last.

#ifndef TENON_VM_RECORDER_LAST_WRITE_H_
#define TENON_VM_RECORDER_LAST_WRITE_H_

#include <cstddef>

namespace tenon::vm::recorder {

// Where those bytes begin in the file.
inline constexpr size_t kLastWriteOffset = 63;

// One thread at a time calls these. The file is open for reading and writing,
// and takes the place of any other. If the system refuses, nothing is written.
void PlanLastWrite(int descriptor);
void CancelLastWrite();

}  // namespace tenon::vm::recorder

#endif  // TENON_VM_RECORDER_LAST_WRITE_H_
