// Text that comes from a user, or goes to one.

#ifndef TENON_VM_SETTINGS_TEXT_H_
#define TENON_VM_SETTINGS_TEXT_H_

#include <ctime>
#include <span>
#include <string>
#include <string_view>

namespace tenon::vm {

[[gnu::format(printf, 1, 2)]] std::string Format(const char* format, ...);

// With a format of strftime.
std::string LocalTime(std::time_t time, const char* format);

std::string HostName();

// With the process's identifier for each "%p".
std::string WithProcessId(std::string_view pattern);

// The name that `word` is most likely a slip for; empty if none is close.
std::string_view ClosestName(std::string_view word,
                             std::span<const std::string_view> names);

// The two forms differ in the characters beyond 16 bits. Each function leaves
// alone what is in its form already.
std::string ToStandardUtf8(std::string_view text);
std::string ToModifiedUtf8(std::string_view text);

}  // namespace tenon::vm

#endif  // TENON_VM_SETTINGS_TEXT_H_
