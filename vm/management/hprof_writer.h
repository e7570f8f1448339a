// The framing of an HPROF file: a header, and then records of a tag, a time and
// a length. The heap's entries lie in "segment" records. All is big-endian.

#ifndef TENON_VM_MANAGEMENT_HPROF_WRITER_H_
#define TENON_VM_MANAGEMENT_HPROF_WRITER_H_

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace tenon::vm::management {

// The body of a record, or some of the heap's entries.
class HprofBytes {
 public:
  HprofBytes& Number(uint64_t value, size_t size) {
    while (size-- > 0) bytes_ += static_cast<char>(value >> size * 8);
    return *this;
  }
  HprofBytes& U1(uint64_t value) { return Number(value, 1); }
  HprofBytes& U2(uint64_t value) { return Number(value, 2); }
  HprofBytes& U4(uint64_t value) { return Number(value, 4); }
  HprofBytes& Id(uint64_t value) { return Number(value, 8); }
  HprofBytes& Append(std::string_view bytes) {
    bytes_ += bytes;
    return *this;
  }

  std::string& bytes() { return bytes_; }

 private:
  std::string bytes_;
};

// The file's error indicator tells whether all has been written.
class HprofWriter {
 public:
  enum class Tag : uint8_t {
    kText = 0x01,
    kLoadClass = 0x02,
    kFrame = 0x04,
    kTrace = 0x05,
    kHeapSegment = 0x1c,
    kHeapEnd = 0x2c,
  };
  // A record's length has 32 bits.
  static constexpr size_t kLargestArray = UINT32_MAX - (size_t{1} << 24);

  HprofWriter(std::FILE* file, int64_t epoch_milliseconds) : file_(file) {
    using std::string_view_literals::operator""sv;
    Write(HprofBytes()
              .Append("JAVA PROFILE 1.0.2\0"sv)
              .U4(sizeof(uint64_t))
              .Id(epoch_milliseconds));
  }

  void Record(Tag tag, HprofBytes& body) {
    Begin(tag, body.bytes().size());
    Write(body);
  }

  // Where to add one more of the heap's entries.
  HprofBytes& Entry() {
    if (entries_.bytes().size() >= kBufferSize) EndSegment();
    return entries_;
  }

  // Adds the elements that end the newest entry. A large array goes straight to
  // the file, so that the dump needs little memory.
  template <typename ElementAt>
  void Elements(size_t count, size_t size, const ElementAt& element_at) {
    const bool is_large = count * size > kBufferSize;
    if (is_large) {
      Begin(Tag::kHeapSegment, entries_.bytes().size() + count * size);
    }
    for (size_t i = 0; i < count; ++i) {
      entries_.Number(element_at(i), size);
      if (is_large && entries_.bytes().size() >= kBufferSize) Write(entries_);
    }
    if (is_large) Write(entries_);
  }

  void Finish() {
    EndSegment();
    Begin(Tag::kHeapEnd, 0);
  }

 private:
  static constexpr size_t kBufferSize = size_t{1} << 20;

  void Begin(Tag tag, size_t length) {
    Write(HprofBytes().U1(static_cast<uint8_t>(tag)).U4(0).U4(length));
  }
  void EndSegment() {
    if (!entries_.bytes().empty()) Record(Tag::kHeapSegment, entries_);
  }
  void Write(HprofBytes& written) {
    std::fwrite(written.bytes().data(), 1, written.bytes().size(), file_);
    written.bytes().clear();
  }

  std::FILE* file_;
  HprofBytes entries_;
};

}  // namespace tenon::vm::management

#endif  // TENON_VM_MANAGEMENT_HPROF_WRITER_H_
