#ifndef TENON_VM_MANAGEMENT_GZIP_STREAM_H_
#define TENON_VM_MANAGEMENT_GZIP_STREAM_H_

#include <cstdio>

namespace tenon::vm::management {

// As fdopen for writing, but what is written is compressed at `level`, from 1
// to 9. Returns null, having closed the descriptor, if memory has run out.
std::FILE* OpenGzipStream(int descriptor, int level);

}  // namespace tenon::vm::management

#endif  // TENON_VM_MANAGEMENT_GZIP_STREAM_H_
