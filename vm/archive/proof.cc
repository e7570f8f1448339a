#include "vm/archive/proof.h"

#include <fcntl.h>

#include <unordered_map>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "classfile/jar_file.h"
#include "classfile/parser.h"
#include "vm/classes/boot_path.h"

namespace tenon::vm::archive {
namespace {

// A jar, in a war, in an ear.
constexpr int kDeepestNesting = 2;

class Search {
 public:
  Search(Profile& profile, Arena& arena) : arena_(arena) {
    for (Profile::ClassUse& use : profile.classes) {
      if (use.clue) wanted_.emplace(use.clue->name_hash, &use);
    }
  }

  void InFile(const std::string& path) {
    if (wanted_.empty()) return;
    if (path.starts_with(kInImage)) {
      Arena scratch;
      Offer(ClassInImage(path, scratch));
      return;
    }
    if (!path.ends_with(".class")) {
      if (classfile::JarFile jar; jar.Open(path)) InJar(jar, 0);
      return;
    }
    std::vector<uint8_t> bytes(cds::FileIdentity::Of(path).size);
    if (cds::File(path, O_RDONLY).ReadAt(0, bytes.data(), bytes.size())) {
      Offer(bytes);
    }
  }

  const std::unordered_set<uint64_t>& found() const { return found_; }

 private:
  void InJar(const classfile::JarFile& jar, int depth) {
    for (const classfile::JarFile::Entry& entry : jar.entries()) {
      if (!MayBeWanted(entry.name)) continue;
      Arena scratch;
      if (const auto bytes = jar.Read(entry.name, scratch)) Offer(*bytes);
    }
    for (const classfile::JarFile::Entry& entry : jar.entries()) {
      if (wanted_.empty() || depth == kDeepestNesting) return;
      if (!entry.name.ends_with(".jar") && !entry.name.ends_with(".war")) {
        continue;
      }
      Arena scratch;
      const auto bytes = jar.Read(entry.name, scratch);
      if (classfile::JarFile inner; bytes && inner.Open(*bytes)) {
        InJar(inner, depth + 1);
      }
    }
  }

  bool MayBeWanted(std::string_view entry) const {
    if (!absl::ConsumeSuffix(&entry, ".class")) return false;
    while (!wanted_.contains(Profile::Clue::HashOf(entry))) {
      const size_t slash = entry.find('/');
      if (slash == std::string_view::npos) return false;
      entry.remove_prefix(slash + 1);
    }
    return true;
  }

  void Offer(classfile::ByteSpan bytes) {
    Arena scratch;
    const classfile::ClassFile* file =
        classfile::Parse(bytes, scratch, {.preview_enabled = true}).class_file;
    if (file == nullptr) return;
    std::string_view kept;
    auto [next, end] = wanted_.equal_range(Profile::Clue::HashOf(file->name));
    while (next != end) {
      Profile::ClassUse& use = *next->second;
      const uint64_t fingerprint =
          use.clue.value_or(Profile::Clue()).fingerprint;
      if (fingerprint != Profile::Clue::kAnyFingerprint &&
          fingerprint != file->Fingerprint()) {
        ++next;
        continue;
      }
      if (kept.empty()) {
        kept = arena_.Copy(std::string_view(
            reinterpret_cast<const char*>(bytes.data()), bytes.size()));
      }
      found_.insert(file->Fingerprint());
      use.bytes = kept;
      Name(use, *file);
      next = wanted_.erase(next);
    }
  }

  void Name(Profile::ClassUse& use, const classfile::ClassFile& file) {
    use.clue.reset();
    use.name = arena_.Copy(file.name);
    for (Profile::MethodUse& method : use.methods) {
      if (method.index >= file.methods.size()) continue;
      method.name = arena_.Copy(file.methods[method.index].name);
      method.descriptor = arena_.Copy(file.methods[method.index].descriptor);
    }
  }

  Arena& arena_;
  std::unordered_multimap<uint64_t, Profile::ClassUse*> wanted_;
  std::unordered_set<uint64_t> found_;
};

}  // namespace

std::span<const uint8_t> ClassInImage(std::string_view path, Arena& arena) {
  const std::pair<std::string_view, std::string_view> parts = absl::StrSplit(
      absl::StripPrefix(path, kInImage), absl::MaxSplits('/', 1));
  return boot_class_path().FindInModule(parts.first, parts.second, arena).bytes;
}

std::unordered_set<uint64_t> Prove(Profile& profile, Arena& arena) {
  Search search(profile, arena);
  for (const Profile::File& file : profile.files) {
    search.InFile(std::string(file.path));
  }
  profile.files.clear();
  std::erase_if(profile.classes, [](const Profile::ClassUse& use) {
    return use.clue.has_value();
  });
  return search.found();
}

}  // namespace tenon::vm::archive
