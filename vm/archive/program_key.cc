#include "vm/archive/program_key.h"

#include <dirent.h>
#include <sys/stat.h>

#include <algorithm>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "vm/archive/class_path.h"
#include "vm/archive/conditions.h"
#include "vm/settings/options.h"

namespace tenon::vm::archive {
namespace {

// Each costs the start a few system calls, and a program's own come early.
constexpr size_t kEntriesThatCount = 16;

bool LooksLikePackage(std::string_view name) {
  return absl::ascii_islower(name.front()) &&
         std::ranges::all_of(
             name, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
}

// The package that all the others of a folder of classes are in.
std::string TopPackage(const std::string& path) {
  DIR* folder = opendir(path.c_str());
  if (folder == nullptr) return "";
  std::string package;
  size_t count = 0;
  while (const dirent* item = readdir(folder)) {
    if (item->d_type != DT_DIR || !LooksLikePackage(item->d_name)) continue;
    package = item->d_name;
    ++count;
  }
  closedir(folder);
  if (count != 1) return "";
  return absl::StrCat(package, "/", TopPackage(path + '/' + package));
}

std::string_view FirstClassIn(const classfile::JarFile& jar) {
  for (const classfile::JarFile::Entry& entry : jar.entries()) {
    if (entry.name.ends_with(".class") &&
        !entry.name.ends_with("module-info.class")) {
      return entry.name;
    }
  }
  return {};
}

class Labeller {
 public:
  explicit Labeller(const cds::Cache& cache) : cache_(cache) {}

  // A lone or relative folder is apt to be where the program works, and to
  // change as it does. Build tools name theirs in full.
  std::string OfPath(std::span<const std::string> entries, bool is_nested) {
    std::string label;
    for (const std::string& entry :
         entries.first(std::min(entries.size(), kEntriesThatCount))) {
      struct stat status;
      if (stat(entry.c_str(), &status) != 0) continue;
      if (S_ISREG(status.st_mode)) {
        const auto known = cache_.Recall(
            cds::FileIdentity::Of(status), is_nested ? ".library" : ".program",
            [&] { return OfJar(entry, is_nested); });
        if (known) label += cds::BytesOf(*known);
      } else if (is_nested || (entries.size() > 1 && entry.starts_with('/'))) {
        label += TopPackage(entry);
      }
    }
    return label;
  }

 private:
  // One with no classes stands for its Class-Path, as Surefire's does.
  std::optional<cds::Fingerprint> OfJar(const std::string& path,
                                        bool is_nested) {
    classfile::JarFile jar;
    if (!jar.Open(path)) return std::nullopt;
    const Manifest manifest(jar);
    std::string label(FirstClassIn(jar));
    if (label.empty() && !is_nested) {
      label = OfPath(manifest.ClassPath(path), /*is_nested=*/true);
    }
    absl::StrAppend(&label, "\n", manifest.Attribute("Main-Class"), "\n",
                    manifest.Attribute("Start-Class"));
    return cds::Fingerprint::Of(label);
  }

  const cds::Cache& cache_;
};

// The command is the main class or the jar, a space, and the arguments.
std::string_view MainClassIn(std::string_view command) {
  const std::string& jar = *options().Property("java.class.path");
  const bool is_jar =
      !jar.empty() && command.starts_with(jar) &&
      (command.size() == jar.size() || command[jar.size()] == ' ');
  return is_jar ? "" : command.substr(0, command.find(' '));
}

}  // namespace

std::optional<std::string> ProgramKey(const cds::Cache& cache) {
  const std::string* command = options().Property("sun.java.command");
  if (command == nullptr) return std::nullopt;
  Labeller labeller(cache);
  std::string key = absl::StrCat(MainClassIn(*command), "\n",
                                 labeller.OfPath(ClassPath(), false));
  // Agents bring classes, and keep others out.
  for (const std::string& agent : options().java_agents) {
    const std::string jar = agent.substr(0, agent.find('='));
    absl::StrAppend(&key, "\n-javaagent:", labeller.OfPath({&jar, 1}, false));
  }
  for (const std::string& option : OptionsForDumper()) {
    if (!option.starts_with("-D") || option.starts_with("-Djdk.module.")) {
      absl::StrAppend(&key, "\n", option);
    }
  }
  return key;
}

}  // namespace tenon::vm::archive
