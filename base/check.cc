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

void ExitForLackOfMemory(const char* what) {
  std::fprintf(stderr,
               "Tenon cannot go on: the system has no memory for %s.\n"
               "Raise the process's limits (ulimit -v), or lower -Xmx, -Xss or "
               "the number of threads.\n",
               what);
  std::_Exit(1);
}

}  // namespace tenon
