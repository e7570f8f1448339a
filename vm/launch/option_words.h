// How options are written in an environment variable.

#ifndef TENON_VM_LAUNCH_OPTION_WORDS_H_
#define TENON_VM_LAUNCH_OPTION_WORDS_H_

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tenon::vm {

// Splits at white space that is not in quotes. Nothing if a quote is left open.
inline std::optional<std::vector<std::string>> SplitWords(
    std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = '\0';
  for (const char c : text) {
    if (quote == '\0' && (c == ' ' || (c >= '\t' && c <= '\r'))) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == quote) {
      quote = '\0';
    } else if (quote == '\0' && (c == '"' || c == '\'')) {
      quote = c;
    } else {
      words.back() += c;
    }
  }
  if (quote != '\0') return std::nullopt;
  return words;
}

}  // namespace tenon::vm

#endif  // TENON_VM_LAUNCH_OPTION_WORDS_H_
