#include "base/log.h"

#include <cstdarg>

#include "base/mutex.h"

namespace tenon {

void Log::Info(const char* tags, const char* format, ...) const {
  if (!enabled()) return;
  // Integers, because the JDK sets a locale that may have a decimal comma.
  const int64_t milliseconds = (MonotonicNanoseconds() - start_) / 1'000'000;
  flockfile(output_);
  std::fprintf(output_, "[%ld.%03lds][info][%s] ", milliseconds / 1000,
               milliseconds % 1000, tags);
  va_list arguments;
  va_start(arguments, format);
  std::vfprintf(output_, format, arguments);
  va_end(arguments);
  std::fputc('\n', output_);
  std::fflush(output_);
  funlockfile(output_);
}

}  // namespace tenon
