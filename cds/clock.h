#ifndef TENON_CDS_CLOCK_H_
#define TENON_CDS_CLOCK_H_

#include <cstdint>
#include <ctime>

namespace tenon::cds {

// Times are in nanoseconds.
inline constexpr int64_t kMillisecond = 1'000'000;
inline constexpr int64_t kSecond = 1000 * kMillisecond;
inline constexpr int64_t kMinute = 60 * kSecond;
inline constexpr int64_t kHour = 60 * kMinute;

inline int64_t Nanoseconds(const timespec& time) {
  return time.tv_sec * kSecond + time.tv_nsec;
}

// No file that changes from now on will be given an earlier time than this.
inline int64_t FileClock() {
  timespec now;
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return Nanoseconds(now);
}

}  // namespace tenon::cds

#endif  // TENON_CDS_CLOCK_H_
