#include "vm/compilation/code/directives.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "vm/compiler/debugging.h"

namespace tenon::vm::compiler {
namespace {

using Problem = std::optional<std::string>;
using Texts = std::vector<std::string>;
using Words = std::span<const std::string_view>;

enum class Command : uint8_t { kExclude, kCompileOnly, kInline, kDontInline };
constexpr auto kCommandNames = std::to_array<std::string_view>(
    {"exclude", "compileonly", "inline", "dontinline"});

struct Pattern {
  bool Matches(const Method& candidate) const {
    const auto fits = [](const std::string& glob, const std::string& text) {
      return fnmatch(glob.c_str(), text.c_str(), FNM_NOESCAPE) == 0;
    };
    return candidate.descriptor->view().starts_with(descriptor) &&
           fits(method, std::string(candidate.name->view())) &&
           fits(holder, Dotted(candidate.holder->ExternalName()));
  }

  // A hidden class's name has '/' or '+' before its number.
  static std::string Dotted(std::string_view name) {
    return absl::StrReplaceAll(name, {{"/", "."}, {"+", "."}});
  }

  // These two may have wildcards.
  std::string holder;
  std::string method;
  std::string descriptor;  // Or its beginning.
};

struct Directive {
  Command command;
  Pattern pattern;
  bool value = true;
};

[[clang::no_destroy]] constinit std::vector<Directive> directives;
constinit bool has_compile_only = false;

// Of the directives that match, the last counts.
bool Applies(Command command, const Method& method) {
  for (const Directive& directive : std::views::reverse(directives)) {
    if (directive.command == command && directive.pattern.Matches(method)) {
      return directive.value;
    }
  }
  return false;
}

void Add(Directive directive) {
  has_compile_only |= directive.command == Command::kCompileOnly;
  directives.push_back(std::move(directive));
}

std::string_view TakeFirst(Words& words) {
  if (words.empty()) return {};
  return std::exchange(words, words.subspan(1)).front();
}

// Takes a/b/C.m, a.b.C::m or the two words a/b/C m, and any descriptor that is
// joined to that or follows it.
std::optional<Pattern> TakePattern(Words& words) {
  std::string_view holder = TakeFirst(words);
  std::string_view method;
  const std::string_view names = holder.substr(0, holder.find('('));
  if (const size_t colons = names.find("::"); colons != names.npos) {
    method = holder.substr(colons + 2);
    holder = holder.substr(0, colons);
  } else if (const size_t dot = names.find('.'); dot != names.npos) {
    method = holder.substr(dot + 1);
    holder = holder.substr(0, dot);
  }
  if (method.empty()) method = TakeFirst(words);
  const size_t open = std::min(method.find('('), method.size());
  std::string_view descriptor = method.substr(open);
  method = method.substr(0, open);
  if (descriptor.empty() && !words.empty() && words.front().starts_with('(')) {
    descriptor = TakeFirst(words);
  }
  if (holder.empty() || method.empty() ||
      method.find_first_of("./:") != method.npos) {
    return std::nullopt;
  }
  return Pattern{
      Pattern::Dotted(holder), std::string(method),
      absl::StrReplaceAll(absl::StripSuffix(descriptor, "*"), {{".", "/"}})};
}

std::optional<Command> CommandNamed(std::string_view word) {
  const auto* name =
      std::ranges::find(kCommandNames, absl::AsciiStrToLower(word));
  if (name == kCommandNames.end()) return std::nullopt;
  return static_cast<Command>(name - kCommandNames.begin());
}

std::vector<std::string_view> SplitCommand(std::string_view line) {
  return absl::StrSplit(line, absl::ByAnyChar(", \t\r"), absl::SkipEmpty());
}

// Takes "true" or "false" if that is next.
bool TakeValue(Words& words) {
  const std::string value =
      words.empty() ? "" : absl::AsciiStrToLower(words.front());
  if (value == "true" || value == "false") TakeFirst(words);
  return value != "false";
}

// COMMAND PATTERN [VALUE], or the older: option PATTERN [bool] COMMAND
// [VALUE]...
Problem ReadCommand(std::string_view line, Texts& unsupported) {
  const std::vector<std::string_view> all =
      SplitCommand(line.substr(0, line.find('#')));
  Words words = all;
  const std::string_view verb = TakeFirst(words);
  // Commands are never echoed.
  if (verb.empty() || absl::EqualsIgnoreCase(verb, "quiet")) return {};
  const bool is_old_form = absl::EqualsIgnoreCase(verb, "option");
  const std::optional<Command> command = CommandNamed(verb);
  if (!command && !is_old_form) {
    unsupported.push_back(absl::StrCat("-XX:CompileCommand=", verb));
    return std::nullopt;
  }
  const std::optional<Pattern> pattern = TakePattern(words);
  if (pattern && command) Add({*command, *pattern, TakeValue(words)});
  if (!pattern || (command && !words.empty())) {
    return absl::StrCat("Invalid CompileCommand '",
                        absl::StripAsciiWhitespace(line), "': write ", verb,
                        ",package.Class::method");
  }
  while (!words.empty()) {
    const std::string_view word = TakeFirst(words);
    if (const std::optional<Command> option = CommandNamed(word)) {
      Add({*option, *pattern, TakeValue(words)});
    } else if (word != "bool") {
      unsupported.push_back(absl::StrCat("-XX:CompileCommand=option,", word));
    }
  }
  return std::nullopt;
}

Problem ReadCommands(std::string_view text, Texts& unsupported) {
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    if (Problem problem = ReadCommand(line, unsupported)) return problem;
  }
  return std::nullopt;
}

Problem ReadCommandFile(std::string_view name, Texts& unsupported) {
  std::FILE* file = std::fopen(std::string(name).c_str(), "re");
  if (file == nullptr) {
    // HotSpot starts without it too.
    unsupported.push_back(absl::StrCat("-XX:CompileCommandFile=", name, " (",
                                       std::strerror(errno), ")"));
    return std::nullopt;
  }
  std::string text;
  for (int c; (c = std::fgetc(file)) != EOF;) text += static_cast<char>(c);
  std::fclose(file);
  const Problem problem =
      ReadCommands(absl::StripPrefix(text, "\xef\xbb\xbf"), unsupported);
  return problem ? absl::StrCat(name, ": ", *problem) : problem;
}

// Patterns with commas between them. "java.util.*" stands for all its methods.
template <Command kCommand>
Problem ReadPatterns(std::string_view list, Texts& /*unsupported*/) {
  for (const std::string_view word : SplitCommand(list)) {
    Words words(&word, 1);
    if (const std::optional<Pattern> pattern = TakePattern(words)) {
      Add({kCommand, *pattern});
    } else if (word.ends_with('*')) {
      Add({kCommand, {Pattern::Dotted(word), "*", ""}});
    } else {
      return absl::StrCat("Invalid method pattern '", word,
                          "': write package.Class::method");
    }
  }
  return std::nullopt;
}

}  // namespace

void AddDirectiveFlags(FlagTable& flags) {
  static auto& given = *new std::array<Texts, 4>;
  flags.Add("CompileCommand", &given[0],
            "exclude, compileonly, inline or dontinline, and a pattern",
            ReadCommands);
  flags.Add("CompileCommandFile", &given[1], "A file of those, one to a line",
            ReadCommandFile);
  flags.Add("CompileOnly", &given[2],
            "Compile and inline only these, as in java.util.*::get,Main::*",
            ReadPatterns<Command::kCompileOnly>);
  flags.Add("CompileExclude", &given[3], "Neither compile nor inline these",
            ReadPatterns<Command::kExclude>);
}

bool IsExcluded(const Method* method) {
  if (const auto by_debugger = must_interpret.load();
      by_debugger != nullptr && by_debugger(*method)) {
    return true;
  }
  return Applies(Command::kExclude, *method) ||
         (has_compile_only && !Applies(Command::kCompileOnly, *method));
}

classfile::VmAnnotations AnnotationsOf(const Method* method) {
  classfile::VmAnnotations annotations = method->info->vm_annotations;
  if (IsExcluded(method) || Applies(Command::kDontInline, *method)) {
    annotations.Add(classfile::VmAnnotation::kDontInline);
  } else if (Applies(Command::kInline, *method)) {
    annotations.Add(classfile::VmAnnotation::kForceInline);
  }
  return annotations;
}

}  // namespace tenon::vm::compiler
