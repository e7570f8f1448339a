#include "vm/management/recording_commands.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/flag_table.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"
#include "vm/objects/strings.h"
#include "vm/settings/text.h"

namespace tenon::vm::management {
namespace {

constexpr char kCommand[] = "jdk/jfr/internal/dcmd/AbstractDCmd";
constexpr char kStart[] = "jdk/jfr/internal/dcmd/DCmdStart";
constexpr char kConfigure[] = "jdk/jfr/internal/dcmd/DCmdConfigure";

constinit KnownMethod load_module("jdk/internal/module/Modules", "loadModule",
                                  "(Ljava/lang/String;)Ljava/lang/Module;");
constinit KnownMethod new_check("jdk/jfr/internal/dcmd/DCmdCheck", "<init>",
                                "()V");
constinit KnownMethod new_dump("jdk/jfr/internal/dcmd/DCmdDump", "<init>",
                               "()V");
constinit KnownMethod new_stop("jdk/jfr/internal/dcmd/DCmdStop", "<init>",
                               "()V");
constinit KnownMethod new_view("jdk/jfr/internal/dcmd/DCmdView", "<init>",
                               "()V");
constinit KnownMethod new_start(kStart, "<init>", "()V");
constinit KnownMethod new_configure(kConfigure, "<init>", "()V");
constinit KnownMethod execute(
    kCommand, "execute",
    "(Ljava/lang/String;Ljava/lang/String;C)[Ljava/lang/String;");
constinit KnownMethod help(kCommand, "getHelp", "()[Ljava/lang/String;");
constinit KnownMethod help_at_start(kStart, "getStartupHelp",
                                    "()[Ljava/lang/String;");
constinit KnownMethod configure(
    kConfigure, "execute",
    "(ZLjava/lang/String;Ljava/lang/String;Ljava/lang/Integer;Ljava/lang/Long;"
    "Ljava/lang/Long;Ljava/lang/Long;Ljava/lang/Long;Ljava/lang/Long;"
    "Ljava/lang/Boolean;)[Ljava/lang/String;");

// The parameters of `configure`, in order.
struct Setting {
  std::string_view in_command;
  std::string_view in_flag;
  BasicType type;
};
constexpr Setting kSettings[] = {
    {"repositorypath", "repository", BasicType::kReference},
    {"dumppath", "dumppath", BasicType::kReference},
    {"stackdepth", "stackdepth", BasicType::kInt},
    {"globalbuffercount", "numglobalbuffers", BasicType::kLong},
    {"globalbuffersize", "globalbuffersize", BasicType::kLong},
    {"thread_buffer_size", "threadbuffersize", BasicType::kLong},
    {"memorysize", "memorysize", BasicType::kLong},
    {"maxchunksize", "maxchunksize", BasicType::kLong},
    {"preserve-repository", "preserve-repository", BasicType::kBoolean}};
// HotSpot has these too. They change nothing that is recorded here.
constexpr std::string_view kIdleSettings[] = {"old-object-queue-size",
                                              "retransform", "samplethreads"};

// The module is not in the boot layer of every program. Null if it throws.
Ref NewCommand(Thread& thread, KnownMethod& constructor) {
  const Local name(thread, NewString(thread, "jdk.jfr"));
  if (!name || !load_module.Call<Ref>(thread, name)) return nullptr;
  return constructor.New(thread);
}

std::string TextOfLines(Ref lines) {
  std::string text;
  for (int32_t i = 0; lines && i < lines.length(); ++i) {
    absl::StrAppend(&text, ToStandardUtf8(ToUtf8(ElementAt(lines, i))), "\n");
  }
  return text;
}

std::string Execute(Thread& thread, Handle command, const char* source,
                    std::string_view text, char16_t delimiter) {
  const Local java_source(thread, NewString(thread, source));
  if (!java_source) return "";
  const Local java_text(thread, NewString(thread, ToModifiedUtf8(text)));
  if (!java_text) return "";
  return TextOfLines(execute.Call<Ref>(thread, command, java_source, java_text,
                                       static_cast<uint16_t>(delimiter)));
}

// The words have lost their quotes.
std::string Join(const Arguments& arguments) {
  std::string text;
  for (const auto& [name, word] : arguments.values) {
    if (!text.empty()) text += ' ';
    if (word.find(' ') == std::string::npos) {
      text += word;
    } else {
      const size_t value = word.find('=') + 1;
      absl::StrAppend(&text, word.substr(0, value), "\"", word.substr(value),
                      "\"");
    }
  }
  return text;
}

std::string Run(Thread& thread, KnownMethod& constructor,
                const Arguments& arguments) {
  const std::string text = Join(arguments);
  // Whoever lists the beans asks this, which must not load the module.
  if (text == "help") return "The argument --help lists its options.\n";
  const Local command(thread, NewCommand(thread, constructor));
  if (!command) return "";
  if (text == "--help") {
    return TextOfLines(help.CallVirtual<Ref>(thread, command));
  }
  return Execute(thread, command, "attach", text, ' ');
}

Ref Refuse(Thread& thread, const std::string& message) {
  return Throw(thread, Throwable::kIllegalArgumentException,
               ToModifiedUtf8(message));
}

// Null if it throws.
Ref ValueFor(Thread& thread, BasicType type, const std::string& word,
             const std::string& value) {
  if (type == BasicType::kReference) {
    return NewString(thread, ToModifiedUtf8(value));
  }
  if (type == BasicType::kBoolean) {
    if (value != "true" && value != "false" && !value.empty()) {
      return Refuse(thread, absl::StrCat("'", word, "' takes true or false"));
    }
    return Box(thread, type, Slot::Of(value != "false"));
  }
  const std::optional<Bytes> size = ParseSize(value);
  if (!size || size->count() > (type == BasicType::kInt ? size_t{INT32_MAX}
                                                        : size_t{INT64_MAX})) {
    return Refuse(thread, absl::StrCat("'", word, "' takes a number"));
  }
  return Box(thread, type, Slot::Of(static_cast<int64_t>(size->count())));
}

}  // namespace

std::string CheckRecordings(Thread& thread, const Arguments& arguments) {
  return Run(thread, new_check, arguments);
}

std::string DumpRecording(Thread& thread, const Arguments& arguments) {
  return Run(thread, new_dump, arguments);
}

std::string StartRecording(Thread& thread, const Arguments& arguments) {
  return Run(thread, new_start, arguments);
}

std::string StopRecording(Thread& thread, const Arguments& arguments) {
  return Run(thread, new_stop, arguments);
}

std::string ViewRecording(Thread& thread, const Arguments& arguments) {
  return Run(thread, new_view, arguments);
}

std::string ConfigureRecordings(Thread& thread, const Arguments& arguments) {
  if (Join(arguments) == "help" || Join(arguments) == "--help") {
    std::string text = "Syntax: JFR.configure [KEY=VALUE]...\nKeys:";
    for (const Setting& each : kSettings) {
      absl::StrAppend(&text, " ", each.in_command);
    }
    return text + "\n";
  }
  std::vector<std::string> words;
  words.reserve(arguments.values.size());
  for (const auto& [name, word] : arguments.values) words.push_back(word);
  return ConfigureRecorder(thread, words, /*is_verbose=*/true);
}

std::string StartFirstRecording(Thread& thread, std::string_view settings) {
  const Local command(thread, NewCommand(thread, new_start));
  if (!command) return "";
  if (settings == "help") {
    return TextOfLines(help_at_start.Call<Ref>(thread, command));
  }
  return Execute(thread, command, "internal", settings, ',');
}

std::string ConfigureRecorder(Thread& thread,
                              std::span<const std::string> words,
                              bool is_verbose) {
  std::array<std::optional<Local>, std::size(kSettings)> values;
  for (std::optional<Local>& value : values) value.emplace(thread);
  for (const std::string& word : words) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(word, absl::MaxSplits('=', 1));
    if (std::ranges::count(kIdleSettings, parts.first) != 0) continue;
    const auto* setting =
        std::ranges::find_if(kSettings, [&](const auto& each) {
          return parts.first == each.in_command || parts.first == each.in_flag;
        });
    if (setting == std::end(kSettings)) {
      Refuse(thread, absl::StrCat("Unknown argument '", parts.first, "'"));
      return "";
    }
    values[setting - kSettings].emplace(
        thread, ValueFor(thread, setting->type, word, parts.second));
    if (thread.has_exception()) return "";
  }
  const Local command(thread, NewCommand(thread, new_configure));
  if (!command) return "";
  const auto call = [&](const auto&... each) {
    return configure.Call<Ref>(thread, command, is_verbose, *each...);
  };
  return TextOfLines(std::apply(call, values));
}

}  // namespace tenon::vm::management
