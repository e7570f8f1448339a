#include "vm/management/gzip_stream.h"

#include <unistd.h>
#include <zlib.h>

#include <string>

namespace tenon::vm::management {
namespace {

ssize_t Write(void* file, const char* bytes, size_t size) {
  return static_cast<ssize_t>(
      gzfwrite(bytes, 1, size, static_cast<gzFile>(file)));
}

int Close(void* file) {
  return gzclose_w(static_cast<gzFile>(file)) == Z_OK ? 0 : EOF;
}

}  // namespace

std::FILE* OpenGzipStream(int descriptor, int level) {
  gzFile file = gzdopen(descriptor, ("w" + std::to_string(level)).c_str());
  if (file == nullptr) {
    close(descriptor);
    return nullptr;
  }
  std::FILE* stream = fopencookie(
      file, "w",
      {.read = nullptr, .write = Write, .seek = nullptr, .close = Close});
  if (stream == nullptr) Close(file);
  return stream;
}

}  // namespace tenon::vm::management
