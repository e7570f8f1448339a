#include "vm/archive/class_path.h"

#include <unistd.h>

#include <algorithm>
#include <climits>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "vm/settings/options.h"

namespace tenon::vm::archive {

std::string AbsolutePath(std::string_view path) {
  char directory[PATH_MAX];
  if (path.starts_with('/') || getcwd(directory, sizeof directory) == nullptr) {
    return std::string(path);
  }
  return absl::StrCat(directory, "/", path);
}

std::vector<std::string> ClassPath() {
  std::vector<std::string> entries;
  for (const std::string_view entry :
       absl::StrSplit(*options().Property("java.class.path"), ':')) {
    entries.emplace_back(entry.empty() ? "." : entry);
  }
  return entries;
}

std::string PathOfUrl(std::string_view url) {
  const size_t colon = url.substr(0, url.find('/')).rfind(':');
  url.remove_prefix(colon + 1);
  std::string path;
  for (size_t i = 0; i < url.size(); ++i) {
    const std::string_view digits = url.substr(i + 1, 2);
    if (url[i] == '%' && digits.size() == 2 &&
        std::ranges::all_of(digits, absl::ascii_isxdigit)) {
      path += absl::HexStringToBytes(digits);
      i += digits.size();
    } else {
      path += url[i];
    }
  }
  return path;
}

Manifest::Manifest(const classfile::JarFile& jar) {
  Arena arena;
  const auto bytes = jar.Read("META-INF/MANIFEST.MF", arena);
  if (!bytes) return;
  text_ = absl::StrReplaceAll(
      {reinterpret_cast<const char*>(bytes->data()), bytes->size()},
      {{"\r\n ", ""}, {"\n ", ""}, {"\r ", ""}, {"\r\n", "\n"}, {"\r", "\n"}});
  text_.resize(std::min(text_.find("\n\n"), text_.size()));
}

std::string_view Manifest::Attribute(std::string_view name) const {
  for (const std::string_view line : absl::StrSplit(text_, '\n')) {
    if (absl::StartsWithIgnoreCase(line, name) &&
        line.substr(name.size()).starts_with(':')) {
      return absl::StripAsciiWhitespace(line.substr(name.size() + 1));
    }
  }
  return {};
}

std::vector<std::string> Manifest::ClassPath(std::string_view path) const {
  const std::string_view folder = path.substr(0, path.rfind('/') + 1);
  std::vector<std::string> entries;
  for (const std::string_view url :
       absl::StrSplit(Attribute("Class-Path"), ' ', absl::SkipEmpty())) {
    const std::string entry = PathOfUrl(url);
    entries.push_back(
        absl::StrCat(entry.starts_with('/') ? "" : folder, entry));
  }
  return entries;
}

}  // namespace tenon::vm::archive
