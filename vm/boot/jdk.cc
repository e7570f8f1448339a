#include "vm/boot/jdk.h"

#include <unistd.h>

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

// If `home` is not a JDK 25, adds to `error` a line that begins with `source`.
std::optional<Jdk> Examine(const std::string& home, const std::string& source,
                           std::string& error) {
  std::string version =
      ReadLine(home + "/release", "JAVA_VERSION=\"").value_or("");
  version = version.substr(0, version.find('"'));
  if (version.empty() || access((home + "/lib/libjli.so").c_str(), R_OK) != 0) {
    error += "\n  " + source + " " + home + ", which is not a JDK.";
  } else if (version.substr(0, version.find_first_of(".-+")) !=
             kFeatureRelease) {
    error += "\n  " + source + " " + home + ", which is JDK " + version + ".";
  } else {
    return Jdk{home, version};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Jdk> FindJdk(const std::string& library_folder,
                           std::string& error) {
  error = "no JDK 25 was found; set JAVA_HOME to one.";
  const char* java_home = std::getenv("JAVA_HOME");
  if (java_home == nullptr || *java_home == '\0') {
    error += "\n  JAVA_HOME is not set.";
  } else if (auto jdk = Examine(java_home, "JAVA_HOME is", error)) {
    return jdk;
  }
  const std::string record = library_folder + "/jdk-home";
  if (auto home = ReadLine(record, "")) {
    return Examine(*home, record + " names", error);
  }
  error += "\n  " + record + " cannot be read.";
  return std::nullopt;
}

}  // namespace tenon::vm
