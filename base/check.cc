#include "base/check.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace tenon {

void Fatal(const char* format, ...) {
  std::fputs("Tenon: fatal error: ", stderr);
  va_list arguments;
  va_start(arguments, format);
  std::vfprintf(stderr, format, arguments);
  va_end(arguments);
  std::fputc('\n', stderr);
  std::abort();
}

}  // namespace tenon
