// -Xlog:SELECTIONS:OUTPUT:DECORATORS:OPTIONS, as HotSpot reads it. Every line
// that Tenon logs is at the level "info".

#ifndef TENON_VM_SETTINGS_LOG_OPTIONS_H_
#define TENON_VM_SETTINGS_LOG_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "vm/memory/memory.h"

namespace tenon::vm {

// Applies the option, and turns on the logs that it selects: those in `memory`,
// the core's and the archive's. Returns what is wrong, or nothing.
std::optional<std::string> ConfigureLog(std::string_view option,
                                        memory::Options& memory);

// The logs that a management bean can turn on and off, on standard output.
enum class Verbose : uint8_t { kClasses, kCollections };
bool IsVerbose(Verbose which);
// It stops the world.
void SetVerbose(Thread& thread, Verbose which, bool is_on);

}  // namespace tenon::vm

#endif  // TENON_VM_SETTINGS_LOG_OPTIONS_H_
