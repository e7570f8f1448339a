// Builds the text of errors out of line, so that a check costs its caller
// little.
#ifndef TENON_CLASSFILE_MESSAGE_H_
#define TENON_CLASSFILE_MESSAGE_H_

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace tenon::classfile {

class MessageArgument {
 public:
  // NOLINTBEGIN(google-explicit-constructor): arguments are listed in braces.
  MessageArgument(std::string_view text) : text_(text), is_text_(true) {}
  MessageArgument(const std::string& text) : text_(text), is_text_(true) {}
  MessageArgument(const char* text) : text_(text), is_text_(true) {}
  MessageArgument(std::integral auto number)
      : number_(static_cast<int64_t>(number)) {}
  // NOLINTEND(google-explicit-constructor)

  void AppendTo(std::string& message, bool hexadecimal) const;

 private:
  std::string_view text_;
  int64_t number_ = 0;
  bool is_text_ = false;
};

using MessageArguments = std::initializer_list<MessageArgument>;

// Replaces each "{}" by the next argument, each "{x}" likewise in hexadecimal,
// and each "{class}" by `class_name`.
std::string FormatMessage(std::string_view format, MessageArguments arguments,
                          std::string_view class_name = {});

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_MESSAGE_H_
