#include "tools/fuzz/fuzz.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iterator>

#include "base/check.h"

namespace tenon::fuzz {
namespace {

// Returns the folder.
std::string WriteSeeds() {
  const char* scratch = std::getenv("TEST_TMPDIR");
  std::string folder = std::string(scratch ? scratch : "/tmp") + "/seedsXXXXXX";
  TENON_CHECK(mkdtemp(folder.data()) != nullptr);
  int number = 0;
  for (const std::string& seed : Seeds()) {
    if (!Try(seed)) Fatal("seed %d is refused", number);
    std::ofstream(folder + '/' + std::to_string(number++)) << seed;
  }
  return folder;
}

}  // namespace

std::string FileWith(std::string_view bytes) {
  static const int descriptor = memfd_create("input", MFD_CLOEXEC);
  TENON_CHECK(fchmod(descriptor, 0600) == 0 && ftruncate(descriptor, 0) == 0 &&
              pwrite(descriptor, bytes.data(), bytes.size(), 0) ==
                  std::ssize(bytes));
  return "/proc/self/fd/" + std::to_string(descriptor);
}

std::string ContentsOf(const std::string& path) {
  std::ifstream file(path);
  if (!file) Fatal("cannot read %s", path.c_str());
  return {std::istreambuf_iterator<char>(file), {}};
}

// Adds the seeds to libFuzzer's arguments, unless those name inputs already.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  static std::vector<std::string> words(*argv, *argv + *argc);
  if (std::all_of(words.begin() + 1, words.end(),
                  [](const auto& word) { return word.starts_with('-'); })) {
    words.push_back(WriteSeeds());
  }
  if (const char* outputs = std::getenv("TEST_UNDECLARED_OUTPUTS_DIR")) {
    words.push_back(std::string("-artifact_prefix=") + outputs + '/');
  }
  static std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  *argc = static_cast<int>(pointers.size());
  pointers.push_back(nullptr);
  *argv = pointers.data();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Try({reinterpret_cast<const char*>(data), size});
  return 0;
}

}  // namespace tenon::fuzz
