#include "classfile/message.h"

#include <cinttypes>
#include <cstdio>
#include <string>
#include <string_view>

#include "base/check.h"

namespace tenon::classfile {

void MessageArgument::AppendTo(std::string& message, bool hexadecimal) const {
  if (is_text_) {
    message += text_;
    return;
  }
  char digits[24];
  std::snprintf(digits, sizeof digits, hexadecimal ? "%" PRIX64 : "%" PRId64,
                number_);
  message += digits;
}

std::string FormatMessage(std::string_view format, MessageArguments arguments,
                          std::string_view class_name) {
  std::string message;
  const MessageArgument* next = arguments.begin();
  for (size_t open; (open = format.find('{')) != std::string_view::npos;) {
    const size_t close = format.find('}', open);
    const std::string_view field = format.substr(open + 1, close - open - 1);
    message += format.substr(0, open);
    if (field == "class") {
      message += class_name;
    } else {
      TENON_CHECK(next != arguments.end());
      (next++)->AppendTo(message, field == "x");
    }
    format.remove_prefix(close + 1);
  }
  return message += format;
}

}  // namespace tenon::classfile
