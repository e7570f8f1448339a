#include "vm/launch/jdk.h"

#include <sys/stat.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

namespace tenon::vm {
namespace {

constexpr std::string_view kFeatureRelease = "25";

// The rest of the first line of the file that begins with `prefix`.
std::optional<std::string> ReadLine(const std::string& path,
                                    std::string_view prefix) {
  FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return std::nullopt;
  std::optional<std::string> found;
  char* buffer = nullptr;
  size_t capacity = 0;
  while (!found && getline(&buffer, &capacity, file) > 0) {
    std::string_view line = buffer;
    if (!line.starts_with(prefix)) continue;
    line.remove_prefix(prefix.size());
    found = line.substr(0, line.find_first_of("\r\n"));
  }
  std::free(buffer);
  std::fclose(file);
  return found;
}

// The JDK that really holds the launcher library of `home`, which in a
// JDK-shaped folder is a link. A library finds its own needs from where it is
// opened.
std::optional<std::string> HomeOfLauncher(const std::string& home) {
  constexpr std::string_view kLauncher = "/lib/libjli.so";
  const std::string path = home + std::string(kLauncher);
  struct stat status;
  if (lstat(path.c_str(), &status) != 0) return std::nullopt;
  if (!S_ISLNK(status.st_mode)) return home;
  char buffer[PATH_MAX];
  if (realpath(path.c_str(), buffer) == nullptr) return std::nullopt;
  const std::string_view real = buffer;
  if (!real.ends_with(kLauncher)) return home;
  return std::string(real.substr(0, real.size() - kLauncher.size()));
}

}  // namespace

std::optional<Jdk> ExamineJdk(const std::string& home,
                              const std::string& source, std::string& error) {
  const std::optional<std::string> real_home = HomeOfLauncher(home);
  // A JDK-shaped folder's own file says what the JDK was when it was linked.
  std::string version =
      ReadLine(real_home.value_or(home) + "/release", "JAVA_VERSION=\"")
          .value_or("");
  version = version.substr(0, version.find('"'));
  if (version.empty() || !real_home) {
    error += "\n  " + source + " " + home + ", which is not a JDK.";
  } else if (version.substr(0, version.find_first_of(".-+")) !=
             kFeatureRelease) {
    error += "\n  " + source + " " + home + ", which is JDK " + version + ".";
  } else {
    return Jdk{*real_home, version};
  }
  return std::nullopt;
}

std::optional<Jdk> FindJdk(const std::string& library_folder,
                           std::string& error) {
  error = "no JDK 25 was found; set JAVA_HOME to one.";
  const char* java_home = std::getenv("JAVA_HOME");
  if (java_home == nullptr || *java_home == '\0') {
    error += "\n  JAVA_HOME is not set.";
  } else if (auto jdk = ExamineJdk(java_home, "JAVA_HOME is", error)) {
    return jdk;
  }
  const std::string record = library_folder + "/jdk-home";
  if (auto home = ReadLine(record, "")) {
    if (home->starts_with("../")) home->insert(0, library_folder + "/");
    return ExamineJdk(*home, record + " names", error);
  }
  error += "\n  " + record + " cannot be read.";
  return std::nullopt;
}

}  // namespace tenon::vm
