// Abseil's parser of doubles is linked in with its other number functions, and
// is never called. It alone would make every start load libm, for this.

#include <limits>

extern "C" [[gnu::visibility("hidden")]] double QuietNan(
    const char* payload) asm("nan");

double QuietNan(const char* /*payload*/) {
  return std::numeric_limits<double>::quiet_NaN();
}
