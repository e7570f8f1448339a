#include "tools/bench/files.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <system_error>

namespace tenon::bench {

namespace fs = std::filesystem;

void Fail(const std::string& message) {
  std::fflush(stdout);
  std::fprintf(stderr, "bench: %s\n", message.c_str());
  std::exit(2);
}

bool Exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

bool IsFolder(const std::string& path) { return Exists(path + "/."); }

std::string AbsolutePath(const std::string& path) {
  std::error_code error;
  std::string absolute = fs::absolute(path, error);
  if (error) Fail("'" + path + "' is not a path: " + error.message());
  return absolute;
}

std::vector<std::string> NamesIn(const std::string& folder) {
  std::error_code absent;
  std::vector<std::string> names;
  // The folder may also vanish meanwhile, which would make ++ throw.
  for (fs::directory_iterator entry(folder, absent);
       entry != fs::directory_iterator(); entry.increment(absent)) {
    names.push_back(entry->path().filename());
  }
  std::ranges::sort(names);
  return names;
}

std::string ReadFile(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "rbe");
  std::string bytes;
  char buffer[1 << 16];
  while (file != nullptr && !std::feof(file) && !std::ferror(file)) {
    bytes.append(buffer, std::fread(buffer, 1, sizeof buffer, file));
  }
  if (file == nullptr || std::ferror(file)) {
    Fail("cannot read " + path + ": " + std::strerror(errno));
  }
  std::fclose(file);
  return bytes;
}

void WriteFile(const std::string& path, std::string_view bytes) {
  std::error_code left_to_fopen;
  fs::create_directories(fs::path(path).parent_path(), left_to_fopen);
  const std::string partial =
      path + '.' + std::to_string(getpid()) + ".partial";
  std::FILE* file = std::fopen(partial.c_str(), "wbe");
  if (file == nullptr ||
      std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size() ||
      std::fclose(file) != 0 ||
      std::rename(partial.c_str(), path.c_str()) != 0) {
    const std::string reason = std::strerror(errno);
    unlink(partial.c_str());
    Fail("cannot write " + path + ": " + reason);
  }
}

void Copy(const std::string& from, const std::string& to) {
  std::error_code error;
  fs::copy(from, to, fs::copy_options::recursive, error);
  if (error) Fail("cannot copy " + from + ": " + error.message());
}

void Remove(const std::string& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (error) Fail("cannot remove " + path + ": " + error.message());
}

}  // namespace tenon::bench
