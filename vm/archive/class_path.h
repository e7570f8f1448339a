// The files that paths, manifests and URLs name.

#ifndef TENON_VM_ARCHIVE_CLASS_PATH_H_
#define TENON_VM_ARCHIVE_CLASS_PATH_H_

#include <string>
#include <string_view>
#include <vector>

#include "classfile/jar_file.h"

namespace tenon::vm::archive {

std::string AbsolutePath(std::string_view path);

// The entries of this launch's. An empty one is ".".
std::vector<std::string> ClassPath();

// Without its schemes and escapes: "jar:file:/a%20b.jar!/" is "/a b.jar!/".
std::string PathOfUrl(std::string_view url);

class Manifest {
 public:
  explicit Manifest(const classfile::JarFile& jar);

  // Of the main section. Empty if it is absent.
  std::string_view Attribute(std::string_view name) const;
  // What Class-Path names, for a jar at `path`.
  std::vector<std::string> ClassPath(std::string_view path) const;

 private:
  std::string text_;  // With a line for each attribute.
};

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVE_CLASS_PATH_H_
