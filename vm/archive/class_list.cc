#include "vm/archive/class_list.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "classfile/names.h"
#include "vm/archive/class_path.h"

namespace tenon::vm::archive {
namespace {

std::vector<std::string> ClassPathWithManifests() {
  std::vector<std::string> entries;
  for (const std::string& entry : ClassPath()) {
    entries.push_back(entry);
    if (classfile::JarFile jar; jar.Open(entry)) {
      const std::vector<std::string> more = Manifest(jar).ClassPath(entry);
      entries.insert(entries.end(), more.begin(), more.end());
    }
  }
  return entries;
}

}  // namespace

std::string ClassListOf(const Profile& profile) {
  std::string list;
  for (const Profile::ClassUse& use : profile.classes) {
    absl::StrAppend(&list, use.name, "\n");
  }
  return list;
}

void AddClassList(std::string_view list, Profile& profile, Arena& arena) {
  std::vector<std::string_view> names;
  for (const std::string_view line :
       absl::StrSplit(absl::StripPrefix(list, "\xef\xbb\xbf"), '\n')) {
    const std::string_view name = line.substr(0, line.find_first_of(" \t\r"));
    if (!classfile::IsClassName(name) || name[0] == '#' || name[0] == '@') {
      continue;
    }
    names.push_back(name);
    profile.classes.push_back({.name = name});
    // A class is verified if any of its methods is used.
    profile.classes.push_back(
        {.methods = {{}}, .clue = Profile::Clue{Profile::Clue::HashOf(name)}});
  }
  for (const std::string& entry : ClassPathWithManifests()) {
    if (cds::FileIdentity::Of(entry + "/.") == cds::FileIdentity()) {
      profile.files.push_back({arena.Copy(entry)});
      continue;
    }
    for (const std::string_view name : names) {
      profile.files.push_back(
          {arena.Copy(absl::StrCat(entry, "/", name, ".class"))});
    }
  }
}

}  // namespace tenon::vm::archive
