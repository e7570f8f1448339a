#include "base/cgroup.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "base/function_ref.h"

namespace tenon {
namespace {

// Empty if there is no such file.
std::string Read(const std::string& path) {
  std::string text;
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return text;
  std::array<char, 512> buffer;
  for (ssize_t size; (size = read(file, buffer.data(), buffer.size())) > 0;) {
    text.append(buffer.data(), size);
  }
  close(file);
  return text;
}

// Removes the text up to the first `separator`, and returns it.
std::string_view Take(std::string_view& text, char separator) {
  const std::string_view first = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(first.size() + 1, text.size()));
  return first;
}

// What is absent or unlimited ("max", or -1) is not positive.
int64_t NumberIn(std::string_view text) {
  int64_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

struct Group {
  bool is_version1 = false;
  std::string_view path;
};

// A line is "id:controller,controller:path". Version 2's names no controller,
// and has all those that no other line names.
Group GroupOf(std::string_view controller, std::string_view membership) {
  Group group;
  while (!membership.empty()) {
    std::string_view line = Take(membership, '\n');
    Take(line, ':');
    std::string_view controllers = Take(line, ':');
    if (line == "/") line = {};
    if (controllers.empty()) group.path = line;
    while (!controllers.empty()) {
      if (Take(controllers, ',') == controller) return {true, line};
    }
  }
  return group;
}

// A container may have its own group mounted as the top one, so that the path
// leads nowhere. Going up finds that too.
std::optional<int64_t> TightestLimit(
    std::string_view root, std::string_view controller,
    FunctionRef<int64_t(const std::string& folder, bool is_version1)> read) {
  const std::string membership = Read(std::string(root) + "/proc/self/cgroup");
  const auto [is_version1, path] = GroupOf(controller, membership);
  std::string folder = std::string(root) + "/sys/fs/cgroup";
  if (is_version1) folder.append("/").append(controller);
  const size_t top = folder.size();

  std::optional<int64_t> tightest;
  for (folder += path; folder.size() >= top; folder.resize(folder.rfind('/'))) {
    if (const int64_t limit = read(folder, is_version1); limit > 0) {
      tightest = std::min(limit, tightest.value_or(limit));
    }
  }
  return tightest;
}

int64_t BytesIn(const std::string& folder, bool is_version1) {
  return NumberIn(
      Read(folder + (is_version1 ? "/memory.limit_in_bytes" : "/memory.max")));
}

int64_t ProcessorsIn(const std::string& folder, bool is_version1) {
  const std::string text =
      Read(folder + (is_version1 ? "/cpu.cfs_quota_us" : "/cpu.max"));
  std::string_view rest = text;
  const int64_t quota = NumberIn(Take(rest, ' '));
  if (quota <= 0) return 0;
  const int64_t period = is_version1
                             ? NumberIn(Read(folder + "/cpu.cfs_period_us"))
                             : NumberIn(rest);
  return period > 0 ? (quota - 1) / period + 1 : 0;
}

}  // namespace

std::optional<Bytes> CgroupMemoryLimit(std::string_view root) {
  const std::optional<int64_t> limit =
      TightestLimit(root, "memory",
                    [](auto& folder, bool v1) { return BytesIn(folder, v1); });
  return limit ? std::optional(Bytes(*limit)) : std::nullopt;
}

std::optional<int64_t> CgroupProcessorLimit(std::string_view root) {
  return TightestLimit(root, "cpu", [](auto& folder, bool v1) {
    return ProcessorsIn(folder, v1);
  });
}

}  // namespace tenon
