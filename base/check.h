// Checks of the runtime's own invariants. Bad input is never reported this way.

#ifndef TENON_BASE_CHECK_H_
#define TENON_BASE_CHECK_H_

namespace tenon {

// Prints the message on stderr and aborts.
[[noreturn, gnu::cold, gnu::format(printf, 1, 2)]] void Fatal(
    const char* format, ...);

// Says that the system has no memory for `what`, and exits with status 1.
[[noreturn, gnu::cold]] void ExitForLackOfMemory(const char* what);

#ifdef NDEBUG
inline constexpr bool kDebugBuild = false;
#else
inline constexpr bool kDebugBuild = true;
#endif

}  // namespace tenon

#define TENON_CHECK(condition)                                         \
  (__builtin_expect(static_cast<bool>(condition), true)                \
       ? static_cast<void>(0)                                          \
       : ::tenon::Fatal("%s:%d: check failed: %s", __FILE__, __LINE__, \
                        #condition))

// Evaluated only under --config=debug.
#define TENON_DCHECK(condition) \
  (::tenon::kDebugBuild ? TENON_CHECK(condition) : static_cast<void>(0))

#define TENON_UNREACHABLE() \
  ::tenon::Fatal("%s:%d: unreachable code was reached", __FILE__, __LINE__)

#endif  // TENON_BASE_CHECK_H_
