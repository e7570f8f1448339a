#include "vm/archive/recording.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "vm/agents/agents.h"
#include "vm/archive/origins.h"
#include "vm/archive/proof.h"
#include "vm/archive/snapshot.h"
#include "vm/compiler/archiving.h"
#include "vm/compiler/compiler.h"
#include "vm/core/class_table.h"
#include "vm/core/loader.h"
#include "vm/core/method_code.h"
#include "vm/interpreter/prelinking.h"

namespace tenon::vm::archive {
namespace {

// A call spends budget.
bool HasRun(const MethodCode& code) {
  MethodCode untouched;
  untouched.method = code.method;
  compiler::OnMethodArchived(&untouched);
  return code.call_budget != untouched.call_budget;
}

// The JDK derives these from their host's bytes.
bool IsSpunForHost(const Class& klass) {
  constexpr std::string_view kSuffixes[] = {"$$InjectedInvoker", "$$Lambda",
                                            "$$StringConcat", "$$TypeSwitch"};
  return klass.is_hidden && std::ranges::any_of(kSuffixes, [&](auto suffix) {
           return klass.file->name.ends_with(suffix);
         });
}

class Recorder {
 public:
  Recorder(Arena& arena, bool leans_on_base) : arena_(arena) {
    profile_.leans_on_base = leans_on_base;
    profile_.generation = restored != nullptr ? restored->generation + 1 : 0;
  }

  void AddClasses(Thread* thread) {
    is_visited_.resize(universe->class_count);
    for (uint32_t index = 0; index < is_visited_.size(); ++index) {
      Visit(ReviveClassAt(index));
      if (thread != nullptr) thread->Poll();
    }
    if (!has_strays_) return;
    std::optional<SafeScope> safe;
    if (thread != nullptr) safe.emplace(*thread);
    for (const std::string& jar : origins_.OtherJars()) AddFile(jar);
  }

  void KeepProvenClasses() { in_files_ = Prove(profile_, arena_); }

  Profile AddCodeAndFinish(std::string_view newer_code) {
    const auto may_rest_on = [this](const Class& klass) {
      if (klass.is_jdk || klass.file == nullptr) return true;
      const Class* host =
          IsSpunForHost(klass) ? klass.nest_host.load() : &klass;
      return in_files_.contains(host->file->Fingerprint());
    };
    profile_.code = arena_.Copy(compiler::SaveCode(newer_code, may_rest_on));
    profile_.code_use = arena_.Copy(compiler::CodeUseSoFar().report);
    return std::move(profile_);
  }

 private:
  // Indices are used again, so a supertype's may be the later.
  void Visit(Class* klass) {
    if (klass == nullptr || klass->index >= is_visited_.size() ||
        is_visited_[klass->index]) {
      return;
    }
    is_visited_[klass->index] = true;
    if (klass->file == nullptr || klass->is_hidden ||
        agents::WasChanged(*klass)) {
      return;
    }
    Visit(klass->super);
    for (Class* interface : klass->interfaces) Visit(interface);
    if (klass->is_jdk) {
      profile_.classes.push_back({.name = arena_.Copy(klass->name->view())});
      if (!profile_.leans_on_base || !IsUnseen(klass)) {
        profile_.classes.back().methods = MethodsOf(*klass);
      }
    } else if (!klass->name->view().starts_with("java/")) {
      profile_.classes.push_back(
          {.methods = MethodsOf(*klass), .clue = ClueTo(*klass)});
    }
  }

  Profile::Clue ClueTo(Class& klass) {
    Profile::Clue clue = {Profile::Clue::HashOf(klass.name->view()),
                          klass.file->Fingerprint()};
    bool is_likely_in_file = FindArchived(&klass) != nullptr;
    if (const std::string file = origins_.FileOf(klass); !file.empty()) {
      const size_t index = AddFile(file);
      if (!klass.loader->is_privileged) clue.file = index;
      is_likely_in_file = true;
    } else {
      has_strays_ = true;
      for (const auto& other : origins_.OtherFilesFor(klass.name->view())) {
        AddFile(other);
        is_likely_in_file = true;
      }
    }
    if (is_likely_in_file) in_files_.insert(clue.fingerprint);
    return clue;
  }

  size_t AddFile(const std::string& path) {
    const auto [known, is_new] =
        file_indices_.try_emplace(path, profile_.files.size());
    if (is_new) {
      profile_.files.push_back(
          {arena_.Copy(path), cds::FileIdentity::Of(path)});
    }
    return known->second;
  }

  std::vector<Profile::MethodUse> MethodsOf(const Class& klass) {
    std::vector<Profile::MethodUse> uses;
    for (size_t i = 0; i < klass.methods.size(); ++i) {
      const Method& method = klass.methods[i];
      MethodCode* code = method.code;
      if (code == nullptr) continue;
      const std::span linked =
          arena_.NewArray<char>(method.info->code->bytecode.size() / 8 + 1);
      ForEachLinkedInstruction(code, [&linked](uint32_t bci) {
        linked[bci / 8] = static_cast<char>(linked[bci / 8] | 1 << bci % 8);
      });
      uses.push_back({.linked = {linked.data(), linked.size()},
                      .ran = HasRun(*code),
                      .index = static_cast<uint16_t>(i)});
      if (!klass.is_jdk) continue;
      uses.back().name = arena_.Copy(method.name->view());
      uses.back().descriptor = arena_.Copy(method.descriptor->view());
    }
    return uses;
  }

  Arena& arena_;
  Profile profile_;
  Origins origins_;
  std::vector<bool> is_visited_;
  std::unordered_map<std::string, size_t> file_indices_;
  // The fingerprints of the classes whose code is handed on.
  std::unordered_set<uint64_t> in_files_;
  bool has_strays_ = false;  // Classes whose code source names no file.
};

}  // namespace

Profile RecordProfile(Arena& arena, Thread* thread,
                      std::string_view newer_code) {
  Recorder recorder(arena, /*leans_on_base=*/true);
  recorder.AddClasses(thread);
  return recorder.AddCodeAndFinish(newer_code);
}

Profile RecordProvenProfile(Arena& arena) {
  Recorder recorder(arena, /*leans_on_base=*/false);
  recorder.AddClasses(nullptr);
  recorder.KeepProvenClasses();
  return recorder.AddCodeAndFinish("");
}

}  // namespace tenon::vm::archive
