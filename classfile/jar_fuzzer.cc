// An input is a jar, whose every entry is read.

#include <string>

#include "base/arena.h"
#include "classfile/jar_file.h"
#include "tools/fuzz/fuzz.h"

namespace tenon::fuzz {

std::vector<std::string> Seeds() {
  const std::string jar = ContentsOf("classfile/seed.jar");
  return {jar, "#!/bin/sh\nexec java -jar \"$0\"\n" + jar};
}

bool Try(std::string_view input) {
  classfile::JarFile jar;
  if (!jar.Open(FileWith(input))) return false;
  bool is_whole = true;
  for (const classfile::JarFile::Entry& entry : jar.entries()) {
    Arena arena;
    is_whole &= jar.Read(entry.name, arena).has_value();
  }
  return is_whole;
}

}  // namespace tenon::fuzz
