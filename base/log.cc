#include "base/log.h"

#include <clocale>
#include <cstdarg>
#include <cstdlib>

#include "base/mutex.h"

namespace tenon {

void Log::Info(const char* tags, const char* format, ...) const {
  if (!enabled()) return;
  va_list arguments;
  va_start(arguments, format);
  char* text = nullptr;
  // The process may have a locale with a decimal comma. The C library has this
  // one ready, so getting it cannot fail.
  locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  locale_t previous = uselocale(plain);
  const int length = vasprintf(&text, format, arguments);
  uselocale(previous);
  freelocale(plain);
  va_end(arguments);
  if (length < 0) return;
  if (sink_ != nullptr) {
    sink_->Write(tags, text);
  } else {
    const int64_t milliseconds = (MonotonicNanoseconds() - start_) / 1'000'000;
    std::fprintf(output_, "[%ld.%03lds][info][%s] %s\n", milliseconds / 1000,
                 milliseconds % 1000, tags, text);
    std::fflush(output_);
  }
  std::free(text);
}

}  // namespace tenon
