#ifndef TENON_BASE_LOG_H_
#define TENON_BASE_LOG_H_

#include <cstdarg>
#include <cstdint>
#include <cstdio>

namespace tenon {

// Takes the lines of a log, to filter, decorate and write them as it sees fit.
class LogSink {
 public:
  virtual void Write(const char* tags, const char* text) = 0;

 protected:
  ~LogSink() = default;
};

// One stream of log lines, in the format that Java's log viewers read:
//   [0.012s][info][gc] text
// It is off until it is given an output. Copies share the output.
class Log {
 public:
  constexpr Log() = default;
  // Times are counted from `start`, a value of MonotonicNanoseconds().
  Log(std::FILE* output, int64_t start) : output_(output), start_(start) {}
  explicit Log(LogSink* sink) : sink_(sink) {}

  bool enabled() const { return output_ != nullptr || sink_ != nullptr; }

  // Writes one line; lines of different threads do not interleave.
  [[gnu::format(printf, 3, 4)]] void Info(const char* tags, const char* format,
                                          ...) const;
  [[gnu::format(printf, 3, 0)]] void InfoFromList(const char* tags,
                                                  const char* format,
                                                  va_list arguments) const;

 private:
  std::FILE* output_ = nullptr;
  int64_t start_ = 0;
  LogSink* sink_ = nullptr;
};

}  // namespace tenon

#endif  // TENON_BASE_LOG_H_
