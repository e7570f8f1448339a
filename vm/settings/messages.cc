#include "vm/settings/messages.h"

#include "vm/settings/options.h"

namespace tenon::vm {

void Print(std::FILE* stream, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  PrintList(stream, format, arguments);
  va_end(arguments);
}

int PrintList(std::FILE* stream, const char* format, va_list arguments) {
  if (options().hooks.print != nullptr) {
    return options().hooks.print(stream, format, arguments);
  }
  const int length = std::vfprintf(stream, format, arguments);
  std::fflush(stream);
  return length;
}

}  // namespace tenon::vm
