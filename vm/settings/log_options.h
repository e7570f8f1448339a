// -Xlog:SELECTIONS:OUTPUT:DECORATORS:OPTIONS, as HotSpot reads it. Every line
// that Tenon logs is at the level "info".

#ifndef TENON_VM_SETTINGS_LOG_OPTIONS_H_
#define TENON_VM_SETTINGS_LOG_OPTIONS_H_

#include <optional>
#include <string>
#include <string_view>

namespace tenon::vm {

// Applies the option, and turns on those of logs.h that it selects. Returns
// what is wrong, or nothing.
std::optional<std::string> ConfigureLog(std::string_view option);

// `tags` are a line's, such as "class,load".
bool IsLoggedOnStandardOutput(std::string_view tags);

}  // namespace tenon::vm

#endif  // TENON_VM_SETTINGS_LOG_OPTIONS_H_
