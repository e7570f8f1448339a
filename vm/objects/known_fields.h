// The JDK's fields that several packages use. Any other is declared beside the
// code that uses it.

#ifndef TENON_VM_OBJECTS_KNOWN_FIELDS_H_
#define TENON_VM_OBJECTS_KNOWN_FIELDS_H_

#include <cstdint>

#include "vm/core/known_field.h"
#include "vm/memory/ref.h"

namespace tenon::vm::known {

inline constinit KnownField<Ref> class_domain("java/lang/Class",
                                              "protectionDomain");
inline constinit KnownField<Ref> class_module("java/lang/Class", "module");
// Where Class.getName keeps its answer.
inline constinit KnownField<Ref> class_name("java/lang/Class", "name");

inline constinit KnownField<Ref> throwable_message("java/lang/Throwable",
                                                   "detailMessage");
inline constinit KnownField<Ref> throwable_cause("java/lang/Throwable",
                                                 "cause");
inline constinit KnownField<Ref> backtrace("java/lang/Throwable", "backtrace");
inline constinit KnownField<int32_t> backtrace_depth("java/lang/Throwable",
                                                     "depth");

inline constinit KnownField<int64_t> buffer_address("java/nio/Buffer",
                                                    "address");

// Both are static.
inline constinit KnownField<Ref> app_loader("jdk/internal/loader/ClassLoaders",
                                            "APP_LOADER");
inline constinit KnownField<Ref> platform_loader(
    "jdk/internal/loader/ClassLoaders", "PLATFORM_LOADER");

}  // namespace tenon::vm::known

#endif  // TENON_VM_OBJECTS_KNOWN_FIELDS_H_
