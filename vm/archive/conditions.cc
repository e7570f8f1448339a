#include "vm/archive/conditions.h"

#include <dirent.h>
#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <initializer_list>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/check.h"
#include "cds/file.h"
#include "vm/archive/record_stream.h"
#include "vm/memory/ref.h"
#include "vm/settings/agent_module.h"
#include "vm/settings/class_options.h"
#include "vm/settings/options.h"

// The linker's name for this library's own header.
extern "C" const Elf64_Ehdr elf_header asm("__ehdr_start");

namespace tenon::vm::archive {
namespace {

// A condition is one of these, or "-D" and a property's key.
constexpr std::string_view kOptions = "the options";
constexpr std::string_view kDirectory = "the working directory";
constexpr std::string_view kLocale = "the locale";
constexpr std::string_view kModulePath = "the module path's contents";

bool StartsWithAny(std::string_view text,
                   std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(
      prefixes, [text](auto prefix) { return text.starts_with(prefix); });
}

// The JDK's classes take their assertion status when they are initialised.
std::string DescribeOptions() {
  const ClassOptions& classes = class_options();
  const AssertionOptions& assertions = options().assertions;
  std::string text =
      absl::StrCat(classes.enable_preview ? "preview " : "",
                   classes.verify_jdk ? "verify " : "",
                   options().finalization ? "" : "no-finalization ",
                   assertions.system_by_default ? "esa " : "");
  for (const auto* list : {&assertions.classes, &assertions.packages}) {
    for (const auto& [name, enabled] : *list) {
      if (StartsWithAny(name, {"java", "jdk", "sun"})) {
        absl::StrAppend(&text, enabled ? "+" : "-", name, " ");
      }
    }
    text += ';';
  }
  return text;
}

std::string DescribeProperty(std::string_view key) {
  const std::string* value = options().Property(key);
  if (value == nullptr) return "";
  // Source mode says this, and it is what happens anyway.
  if (key == "jdk.module.addmods.0" && *value == "ALL-DEFAULT" &&
      options().Property("jdk.module.addmods.1") == nullptr &&
      options().Property("jdk.module.main") == nullptr) {
    return "";
  }
  return "=" + *value;
}

std::string DescribeLocale() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0') return value;
  }
  return "";
}

// All that the module system reads: the names of files, and the contents of
// those that are not ordinary classes.
void FingerprintTree(const std::string& path, const cds::Cache& cache,
                     cds::Fingerprinter& out, int depth = 0) {
  constexpr int kDeepest = 64;  // Ends a cycle of links.
  out.Add({path.c_str(), path.size() + 1});
  if (path.ends_with(".class") && !path.ends_with("/module-info.class")) return;
  if (const auto content = cache.FingerprintOf(path)) {
    return out.Add(cds::BytesOf(*content));
  }
  DIR* folder = depth < kDeepest ? opendir(path.c_str()) : nullptr;
  if (folder == nullptr) return;
  std::set<std::string> names;
  while (const dirent* entry = readdir(folder)) names.emplace(entry->d_name);
  closedir(folder);
  for (const std::string& name : names) {
    if (name != "." && name != "..") {
      FingerprintTree(absl::StrCat(path, "/", name), cache, out, depth + 1);
    }
  }
}

std::string DescribeModulePath(const cds::Cache& cache) {
  const std::string* module_path = options().Property("jdk.module.path");
  if (module_path == nullptr) return "";
  cds::Fingerprinter contents;
  for (const std::string_view entry : absl::StrSplit(*module_path, ':')) {
    FingerprintTree(entry.empty() ? "." : std::string(entry), cache, contents);
  }
  return contents.Finish().ToHex();
}

std::string PresentValue(std::string_view name, const cds::Cache& cache) {
  if (name == kOptions) return DescribeOptions();
  if (name == kLocale) return DescribeLocale();
  if (name == kModulePath) return DescribeModulePath(cache);
  if (name == kDirectory) {
    char directory[PATH_MAX];
    return getcwd(directory, sizeof(directory)) != nullptr ? directory : "";
  }
  return DescribeProperty(name.substr(2));
}

// What boot reads ends up in the archive, and any other value may be a secret.
bool IsGivenToDumper(std::string_view key, std::string_view value) {
  constexpr size_t kMostDigits = 7;
  if (key == "jdk.module.main") return true;
  if (key == "line.separator") {
    return value.find_first_not_of("\r\n") == std::string_view::npos;
  }
  if (key.ends_with(".encoding")) return value == "UTF-8";
  if (!StartsWithAny(key, {"java.", "jdk.", "sun."}) ||
      IsAppliedAtRestore(key)) {
    return false;
  }
  if (key == "java.lang.Integer.IntegerCache.high") {
    return value.size() <= kMostDigits &&
           std::ranges::all_of(value, absl::ascii_isdigit);
  }
  return value.empty() || value == "true" || value == "false";
}

constinit bool depends_on_private_value = false;

bool IsPrivate(std::string_view condition) {
  // The dumper gets these from its own place, and from the module options.
  if (!absl::ConsumePrefix(&condition, "-D") || condition == "java.home" ||
      condition.starts_with("jdk.module.")) {
    return false;
  }
  const std::string* value = options().Property(condition);
  return value != nullptr && !IsGivenToDumper(condition, *value);
}

}  // namespace

std::string BuildId() {
  const auto* base = reinterpret_cast<const char*>(&elf_header);
  for (const Elf64_Phdr& segment :
       std::span(reinterpret_cast<const Elf64_Phdr*>(base + elf_header.e_phoff),
                 elf_header.e_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    const char* at = base + segment.p_vaddr;
    for (const char* end = at + segment.p_memsz; at < end;) {
      const auto* note = reinterpret_cast<const Elf64_Nhdr*>(at);
      const char* body = at + sizeof(*note) + AlignUp(note->n_namesz, 4);
      if (note->n_type == NT_GNU_BUILD_ID) {
        return absl::BytesToHexString({body, note->n_descsz});
      }
      at = body + AlignUp(note->n_descsz, 4);
    }
  }
  Fatal("the VM was linked without --build-id, which archives need");
}

std::string Identity() {
  // Not java.home, which may be a folder of links to the JDK.
  const std::string library = class_options().java_home + "/lib/";
  // The tarball and linked images have a digest of their modules, which stays
  // when they are moved or copied. Any other JDK goes by its place and times.
  constexpr size_t kDigestLength = 64;
  char image[PATH_MAX] = "";
  const cds::File digest(library + "modules.id", O_RDONLY);
  const bool has_digest = digest && digest.ReadAt(0, image, kDigestLength);
  if (!has_digest &&
      realpath((library + "modules").c_str(), image) == nullptr) {
    *image = 0;
  }
  std::string identity = absl::StrCat("build ", BuildId(), ", JDK ", image);
  for (const char* file : {"modules", "libjava.so"}) {
    struct stat status = {};
    stat((library + file).c_str(), &status);
    absl::StrAppend(&identity, " ", status.st_size, "@",
                    has_digest ? 0 : status.st_mtime);
  }
  if (HasWideReferences()) identity += ", wide references";
  return identity;
}

const char* ReasonToBootCold() {
  if (!class_options().patched_modules.empty()) return "a module is patched";
  if (options().Property("jdk.module.upgrade.path") != nullptr) {
    return "modules are upgraded";
  }
  if (options().Property("jdk.module.limitmods") != nullptr) {
    return "modules are limited";
  }
  return nullptr;
}

bool IsAppliedAtRestore(std::string_view property) {
  return StartsWithAny(
      property, {"java.class.path", "java.security.manager",
                 "java.system.class.loader", "jdk.boot.class.path.append",
                 "jdk.module.addexports.", "jdk.module.addopens.",
                 "jdk.module.addreads.", "jdk.module.enable.native.access.",
                 "jdk.module.illegal.native.access", "sun.java.launcher.mode"});
}

std::vector<std::string> OptionsForDumper() {
  std::vector<std::string> wanted;
  for (const std::string& option : options().arguments) {
    const std::pair<std::string_view, std::string_view> property =
        absl::StrSplit(absl::StripPrefix(option, "-D"),
                       absl::MaxSplits('=', 1));
    if (option.starts_with("-D")
            ? IsGivenToDumper(property.first, property.second)
            : StartsWithAny(
                  option,
                  {"--add-modules=", "--module-path=", "--enable-preview",
                   "--finalization=", "-Xverify", "-ea", "-da", "-esa", "-dsa",
                   "-enable", "-disable"})) {
      wanted.push_back(option);
    }
  }
  if (NeedsModuleForAgents(options())) {
    wanted.emplace_back(kAddInstrumentModule);
  }
  return wanted;
}

bool DependsOnPrivateValue() { return depends_on_private_value; }

Conditions::Conditions() : names_{std::string(kOptions)} {}

bool Conditions::AddProperty(std::string_view key) {
  if (IsAppliedAtRestore(key)) return true;
  names_.insert(absl::StrCat("-D", key));
  // Some have defaults that come from the process.
  if (key == "user.dir") {
    names_.emplace(kDirectory);
  } else if (key.ends_with(".encoding")) {
    if (key != "file.encoding" || options().Property(key) != nullptr) {
      names_.emplace(kLocale);
    }
  } else if (key.starts_with("user.") || key == "os.version") {
    return false;
  }
  return true;
}

void Conditions::AddModulePath() {
  names_.emplace(kDirectory);
  names_.emplace(kModulePath);
}

std::string Conditions::Encode(const cds::Cache& cache) const {
  std::string encoded;
  for (const std::string& name : names_) {
    AppendRecord(encoded, name);
    AppendRecord(encoded, PresentValue(name, cache));
  }
  return encoded;
}

std::optional<std::string> BrokenCondition(std::string_view encoded,
                                           const cds::Cache& cache) {
  std::optional<std::string> broken;
  while (!encoded.empty()) {
    const std::string_view name = TakeRecord(encoded);
    const std::string_view value = TakeRecord(encoded);
    if (value != PresentValue(name, cache)) {
      if (!broken) broken = name;
      depends_on_private_value |= IsPrivate(name);
    }
  }
  return broken;
}

}  // namespace tenon::vm::archive
