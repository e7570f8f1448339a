#include "vm/archive/origins.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "modules/module_entry.h"
#include "vm/archive/class_path.h"
#include "vm/archive/proof.h"
#include "vm/objects/known.h"
#include "vm/objects/known_fields.h"
#include "vm/objects/strings.h"
#include "vm/settings/class_options.h"

namespace tenon::vm::archive {
namespace {

constinit KnownField<Ref> domain_source("java/security/ProtectionDomain",
                                        "codesource");
constinit KnownField<Ref> source_url("java/security/CodeSource", "location");
constinit KnownField<Ref> url_file("java/net/URL", "file");

// Ends with a slash for a folder, and is empty if there is nothing there.
std::string PlaceAt(std::string_view path) {
  std::string place = AbsolutePath(absl::StripSuffix(path, "/"));
  struct stat status;
  if (stat(place.c_str(), &status) != 0) return "";
  if (S_ISDIR(status.st_mode)) return place + '/';
  // The source launcher's classes name the file that they were compiled from.
  return S_ISREG(status.st_mode) && !place.ends_with(".java") ? place : "";
}

// What is inside a jar follows a "!".
std::string PlaceOfUrl(std::string_view url) {
  const std::string path = PathOfUrl(url);
  std::string place = PlaceAt(path);
  for (size_t end = path.find('!'); place.empty() && end != std::string::npos;
       end = path.find('!', end + 1)) {
    place = PlaceAt(std::string_view(path).substr(0, end));
  }
  return place;
}

std::string ClassFileIn(std::string_view folder, std::string_view class_name) {
  std::string path = absl::StrCat(folder, class_name, ".class");
  return access(path.c_str(), R_OK) == 0 ? path : "";
}

void AddOpenJars(std::vector<std::string>& jars) {
  DIR* descriptors = opendir("/proc/self/fd");
  if (descriptors == nullptr) return;
  while (const dirent* item = readdir(descriptors)) {
    char text[PATH_MAX];
    const ssize_t length =
        readlinkat(dirfd(descriptors), item->d_name, text, sizeof text);
    const std::string_view path(text, length > 0 ? length : 0);
    if (path.ends_with(".jar") || path.ends_with(".war")) {
      jars.emplace_back(path);
    }
  }
  closedir(descriptors);
}

}  // namespace

std::string Origins::FileOf(Class& klass) {
  if (const Symbol* location = klass.module()->location();
      location != nullptr && location->view().starts_with(kInImage)) {
    std::string path = absl::StrCat(location->view(), "/", klass.name->view());
    Arena scratch;
    return ClassInImage(path, scratch).empty() ? "" : path;
  }
  Ref step = klass.mirror->Get();
  for (KnownField<Ref>* field :
       {&known::class_domain, &domain_source, &source_url, &url_file}) {
    step = field->Get(step);
    if (!step) return "";
  }
  const auto [known, is_new] = places_by_url_.try_emplace(ToUtf8(step));
  if (is_new) known->second = PlaceOfUrl(known->first);
  const std::string& place = known->second;
  return place.ends_with('/') ? ClassFileIn(place, klass.name->view()) : place;
}

const std::vector<std::string>& Origins::Places() {
  if (places_.empty()) {
    for (const auto& path : {class_options().boot_append_path, ClassPath()}) {
      for (const std::string& entry : path) places_.push_back(PlaceAt(entry));
    }
  }
  return places_;
}

std::vector<std::string> Origins::OtherFilesFor(std::string_view class_name) {
  std::vector<std::string> files;
  for (const std::string& place : Places()) {
    if (!place.ends_with('/')) continue;
    std::string file = ClassFileIn(place, class_name);
    if (!file.empty()) files.push_back(std::move(file));
  }
  return files;
}

std::vector<std::string> Origins::OtherJars() {
  std::vector<std::string> jars;
  for (const std::string& place : Places()) {
    if (!place.empty() && !place.ends_with('/')) jars.push_back(place);
  }
  AddOpenJars(jars);
  return jars;
}

}  // namespace tenon::vm::archive
