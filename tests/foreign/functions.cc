// The C side of Linking.java and HotLinking.java. Each shape of struct has a
// function that changes one, and a function that passes one through a callback.

#include <pthread.h>
#include <unistd.h>
#include <xmmintrin.h>

#include <cstdint>
#include <cstdlib>
#include <type_traits>

#define TENON_EXPORT extern "C" [[gnu::visibility("default")]]

namespace {

template <typename First, typename Second>
struct Pair {
  First first;
  Second second;
};

struct Large {
  int64_t first;
  double second;
  int64_t rest[20];
};

using Weigher = double (*)(int8_t, double, int16_t, float, uint16_t, int64_t,
                           bool, double, double, float, double, double, double,
                           float, int32_t, double, int64_t, int32_t);

}  // namespace

#define TENON_SHAPE(name, ...)                                        \
  using name = __VA_ARGS__;                                           \
  static_assert(std::is_aggregate_v<name>); /* Completes the type. */ \
  TENON_EXPORT name Change##name(name value) {                        \
    value.first += 1;                                                 \
    value.second *= 2;                                                \
    return value;                                                     \
  }                                                                   \
  TENON_EXPORT name Relay##name(name (*callback)(name), name value) { \
    return Change##name(callback(value));                             \
  }

TENON_SHAPE(Bytes, Pair<int8_t, int8_t>)
TENON_SHAPE(IntFloat, Pair<int32_t, float>)
TENON_SHAPE(Floats, Pair<float, float>)
TENON_SHAPE(Longs, Pair<int64_t, int64_t>)
TENON_SHAPE(Doubles, Pair<double, double>)
TENON_SHAPE(LongDouble, Pair<int64_t, double>)
TENON_SHAPE(DoubleLong, Pair<double, int64_t>)
TENON_SHAPE(InMemory, Large)

// More of both kinds than there are registers for.
TENON_EXPORT double Weigh(int8_t a, double b, int16_t c, float d, uint16_t e,
                          int64_t f, bool g, double h, double i, float j,
                          double k, double l, double m, float n, int32_t o,
                          double p, int64_t q, int32_t r) {
  double sum = 0;
  const auto add = [&sum](auto... values) {
    ((sum = sum * 2 + static_cast<double>(values)), ...);
  };
  add(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r);
  return sum;
}

TENON_EXPORT double CallWeigher(Weigher weigher) {
  return weigher(-1, 2, -3, 4, 65535, 6, true, 8, 9, 10, 11, 12, 13, 14, -15,
                 16, -17, 18);
}

TENON_EXPORT int8_t NarrowByte(int32_t bits) {
  return static_cast<int8_t>(bits);
}

// The callback's result, or 0 if the caller does not get its own mode back.
TENON_EXPORT double CallRoundingUp(double (*callback)()) {
  const uint32_t standard = _mm_getcsr();
  _mm_setcsr(standard | _MM_ROUND_UP);
  const double result = callback();
  const bool is_kept = _MM_GET_ROUNDING_MODE() == _MM_ROUND_UP;
  _mm_setcsr(standard);
  return is_kept ? result : 0;
}

static pthread_t StartCallingTwice(void (*callback)()) {
  pthread_t thread;
  pthread_create(
      &thread, nullptr,
      [](void* argument) -> void* {
        reinterpret_cast<void (*)()>(argument)();
        reinterpret_cast<void (*)()>(argument)();
        return nullptr;
      },
      reinterpret_cast<void*>(callback));
  return thread;
}

TENON_EXPORT void CallTwiceOnNewThread(void (*callback)()) {
  pthread_join(StartCallingTwice(callback), nullptr);
}

// The thread is never let into Java, so there is nothing to wait for but time.
TENON_EXPORT void CallOnNewThreadAtExit(void (*callback)()) {
  static void (*const saved)() = callback;
  std::atexit([] {
    StartCallingTwice(saved);
    usleep(20'000);
  });
}
