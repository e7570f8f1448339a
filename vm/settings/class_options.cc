#include "vm/settings/class_options.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "vm/settings/options.h"

namespace tenon::vm {

ClassOptions& class_options() {
  static auto* options = new ClassOptions;
  return *options;
}

std::vector<std::string> SplitPath(std::string_view path) {
  return absl::StrSplit(path, ':', absl::SkipEmpty());
}

void AppendToBootPath(std::string_view path) {
  constexpr std::string_view kKey = "jdk.boot.class.path.append";
  const std::string* earlier = options().Property(kKey);
  options().SetProperty(kKey, earlier != nullptr
                                  ? absl::StrCat(*earlier, ":", path)
                                  : std::string(path));
  class_options().boot_append_path = SplitPath(*options().Property(kKey));
}

}  // namespace tenon::vm
