// Where a run's classes may have come from. These are only places to look:
// anyone may give a class any code source.

#ifndef TENON_VM_ARCHIVE_ORIGINS_H_
#define TENON_VM_ARCHIVE_ORIGINS_H_

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "vm/core/metadata.h"

namespace tenon::vm::archive {

// The paths that it gives are absolute, and of files that exist.
class Origins {
 public:
  // The class file or the outermost jar that its code source names, or "". The
  // calling thread is running.
  std::string FileOf(Class& klass);

  // For a class that has none: its files in the folders of the class path,
  std::vector<std::string> OtherFilesFor(std::string_view class_name);
  // and the jars that are on that path, or open.
  std::vector<std::string> OtherJars();

 private:
  // A folder's ends with a slash.
  const std::vector<std::string>& Places();

  std::unordered_map<std::string, std::string> places_by_url_;
  std::vector<std::string> places_;
};

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVE_ORIGINS_H_
