// What the VM itself prints. An embedder may ask to be given it instead.

#ifndef TENON_VM_SETTINGS_MESSAGES_H_
#define TENON_VM_SETTINGS_MESSAGES_H_

#include <cstdarg>
#include <cstdio>

namespace tenon::vm {

[[gnu::format(printf, 2, 3)]] void Print(std::FILE* stream, const char* format,
                                         ...);
int PrintList(std::FILE* stream, const char* format, va_list arguments);

}  // namespace tenon::vm

#endif  // TENON_VM_SETTINGS_MESSAGES_H_
