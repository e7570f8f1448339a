#include "base/log.h"

#include <clocale>
#include <cstdarg>
#include <cstdlib>

#include "base/mutex.h"

namespace tenon {

void Log::Info(const char* tags, const char* format, ...) const {
  va_list arguments;
  va_start(arguments, format);
  InfoFromList(tags, format, arguments);
  va_end(arguments);
}

void Log::InfoFromList(const char* tags, const char* format,
                       va_list arguments) const {
  if (!enabled()) return;
  char* text = nullptr;
  // The process may have a locale with a decimal comma. The C library has this
  // one ready, so getting it cannot fail.
  locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  locale_t previous = uselocale(plain);
  const int length = vasprintf(&text, format, arguments);
  uselocale(previous);
  freelocale(plain);
  if (length < 0) return;
  if (sink_ != nullptr) {
    sink_->Write(tags, text);
  } else {
    const int64_t milliseconds =
        (MonotonicNanoseconds() - start_) / kNanosecondsPerMillisecond;
    std::fprintf(output_, "[%ld.%03lds][info][%s] %s\n", milliseconds / 1000,
                 milliseconds % 1000, tags, text);
    std::fflush(output_);
  }
  std::free(text);
}

}  // namespace tenon
