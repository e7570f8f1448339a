#include "base/cgroup.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

namespace tenon {
namespace {

// Empty if there is no such file.
std::string Read(const std::string& path) {
  std::string text;
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return text;
  std::array<char, 2048> buffer;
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

bool Exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

// Whether a list with commas has `word`.
bool Lists(std::string_view list, std::string_view word) {
  while (!list.empty()) {
    if (Take(list, ',') == word) return true;
  }
  return false;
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
    const std::string_view controllers = Take(line, ':');
    if (line == "/") line = {};
    if (controllers.empty()) group.path = line;
    if (Lists(controllers, controller)) return {true, line};
  }
  return group;
}

// The table of mounts spells some bytes as a backslash and three octal digits.
std::string Unescape(std::string_view field) {
  std::string text(Take(field, '\\'));
  while (field.size() >= 3) {
    unsigned char byte = 0;
    std::from_chars(field.begin(), field.begin() + 3, byte, 8);
    field.remove_prefix(3);
    text.append(1, static_cast<char>(byte)).append(Take(field, '\\'));
  }
  return text;
}

// The group's folder is `top + path`. No group above `top` can be seen.
struct Place {
  bool is_version1;
  std::string top;
  std::string path;
};

// A line is "id parent device GROUP FOLDER ... - TYPE source OPTIONS", where
// FOLDER shows GROUP. Of two mounts that show the group, the later may hide the
// earlier.
void FindAmongMounts(const std::string& root, std::string_view controller,
                     const Group& group, Place& place) {
  const std::string table = Read(root + "/proc/self/mountinfo");
  for (std::string_view rest = table; !rest.empty();) {
    std::string_view line = Take(rest, '\n');
    const std::string_view type =
        group.is_version1 ? " - cgroup " : " - cgroup2 ";
    if (line.find(type) == line.npos ||
        (group.is_version1 &&
         !Lists(line.substr(line.rfind(' ') + 1), controller))) {
      continue;
    }
    for (int i = 0; i < 3; ++i) Take(line, ' ');
    std::string shown = Unescape(Take(line, ' '));
    if (shown == "/") shown.clear();
    if (!(std::string(group.path) + "/").starts_with(shown + "/")) continue;
    place.top = root + Unescape(Take(line, ' '));
    place.path = group.path.substr(shown.size());
  }
}

// The table of mounts is slow to read, so the usual place is tried first. A
// container may have its own group mounted as the top one; if no mount explains
// the path, going up from it finds that.
Place Locate(const std::string& root, std::string_view controller) {
  const std::string membership = Read(root + "/proc/self/cgroup");
  const Group group = GroupOf(controller, membership);
  Place place = {group.is_version1, root + "/sys/fs/cgroup",
                 std::string(group.path)};
  if (group.is_version1) place.top.append("/").append(controller);
  if (!Exists(place.top + place.path + "/cgroup.procs")) {
    FindAmongMounts(root, controller, group, place);
  }
  return place;
}

void Tighten(std::optional<int64_t>& tightest, int64_t limit) {
  if (limit > 0) tightest = std::min(limit, tightest.value_or(limit));
}

std::optional<int64_t> TightestLimit(const Place& place,
                                     int64_t (*read)(const std::string& folder,
                                                     bool is_version1)) {
  std::optional<int64_t> tightest;
  for (std::string_view path = place.path;;
       path = path.substr(0, path.rfind('/'))) {
    Tighten(tightest, read(place.top + std::string(path), place.is_version1));
    if (!path.starts_with('/')) return tightest;
  }
}

int64_t BytesIn(const std::string& folder, bool is_version1) {
  return NumberIn(
      Read(folder + (is_version1 ? "/memory.limit_in_bytes" : "/memory.max")));
}

// Version 1 also tells the tightest limit of the groups that are out of sight,
// among statistics that are slow to gather. Only the real top has the agent.
int64_t BytesAbove(const Place& place) {
  if (!place.is_version1 || Exists(place.top + "/release_agent")) return 0;
  const std::string statistics = Read(place.top + "/memory.stat");
  for (std::string_view rest = statistics; !rest.empty();) {
    std::string_view line = Take(rest, '\n');
    if (Take(line, ' ') == "hierarchical_memory_limit") return NumberIn(line);
  }
  return 0;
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
  const Place place = Locate(std::string(root), "memory");
  std::optional<int64_t> limit = TightestLimit(place, BytesIn);
  Tighten(limit, BytesAbove(place));
  return limit ? std::optional(Bytes(*limit)) : std::nullopt;
}

std::optional<int64_t> CgroupProcessorLimit(std::string_view root) {
  return TightestLimit(Locate(std::string(root), "cpu"), ProcessorsIn);
}

}  // namespace tenon
