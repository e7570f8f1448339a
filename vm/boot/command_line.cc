#include "vm/boot/command_line.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <ranges>
#include <span>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/flag_table.h"
#include "base/mutex.h"
#include "vm/archiver/archiver.h"
#include "vm/boot/assembly.h"
#include "vm/boot/flags.h"
#include "vm/core/thread.h"
#include "vm/jni/checks.h"
#include "vm/jvmti/jvmti.h"
#include "vm/launch/option_words.h"
#include "vm/launch/runtime_flags.h"
#include "vm/settings/agent_module.h"
#include "vm/settings/class_options.h"
#include "vm/settings/flags.h"
#include "vm/settings/host.h"
#include "vm/settings/installation.h"
#include "vm/settings/log_options.h"
#include "vm/settings/messages.h"
#include "vm/settings/options.h"

namespace tenon::vm {
namespace {

using Problem = std::optional<std::string>;

// The launcher gives the main thread exactly -Xss, with no slack added.
constexpr Bytes kSmallestStack = Thread::kStackSlack + KiB(48);
constexpr Bytes kLargestStack = GiB(1);

// An option whose value Java reads from a property. A key that ends in a dot is
// for an option that may be repeated, and takes a number.
struct PropertyOption {
  std::string_view prefix;
  std::string_view key;
};
constexpr PropertyOption kPropertyOptions[] = {
    {"--add-exports=", "jdk.module.addexports."},
    {"--add-modules=", "jdk.module.addmods."},
    {"--add-opens=", "jdk.module.addopens."},
    {"--add-reads=", "jdk.module.addreads."},
    {"--enable-native-access=", "jdk.module.enable.native.access."},
    {"--illegal-native-access=", "jdk.module.illegal.native.access"},
    {"--limit-modules=", "jdk.module.limitmods"},
    {"--module-path=", "jdk.module.path"},
    {"--patch-module=", "jdk.module.patch."},
    {"--sun-misc-unsafe-memory-access=", "sun.misc.unsafe.memory.access"},
    {"--upgrade-module-path=", "jdk.module.upgrade.path"},
};

// HotSpot's other options, by how they begin. The first kind only tunes it, or
// means nothing to it either.
constexpr std::string_view kHarmlessOptions[] = {
    "-Xdebug",    "-Xmaxf", "-Xminf",      "-Xnoagent",
    "-Xoptimize", "-Xoss",  "-Xsqnopause", "-Xusealtsigs"};
constexpr std::string_view kUnsupportedOptions[] = {
    "--illegal-access=", "-Xprof", "-verbose:jni", "-verbose:module",
    "-Xnoclassgc"};

// The options that are short for a flag, or for another option.
struct Synonym {
  std::string_view option;
  std::string_view meaning;
};
constexpr Synonym kSynonyms[] = {
    {"-XX:+ShenandoahVerify", "-XX:+VerifyHeap"},
    {"-XX:+VerifyAfterGC", "-XX:+VerifyHeap"},
    {"-XX:+VerifyBeforeGC", "-XX:+VerifyHeap"},
    {"-XX:-UseCompiler", "-Xint"},
    {"-XX:-UseInterpreter", "-Xcomp"},
    {"-XX:TieredStopAtLevel=0", "-Xint"},
    {"-XX:ActiveProcessorCount=-1", "-XX:ActiveProcessorCount=0"},
    {"-Xcheck:jni", "-XX:+CheckJNICalls"},
    {"-Xbatch", "-XX:-BackgroundCompilation"},
    {"-verbose", "-Xlog:class+load,class+unload"},
    {"-verbose:class", "-Xlog:class+load,class+unload"},
    {"-verbose:gc", "-Xlog:gc"},
};

constexpr char kLogHelp[] =
    "-Xlog[:[SELECTIONS][:[OUTPUT][:[DECORATORS][:OUTPUT-OPTIONS]]]]\n"
    "  SELECTIONS      gc, gc*, class+load, class+unload, cds, safepoint, "
    "trimnative\n"
    "                  or all, with commas; add =off to leave one out\n"
    "  OUTPUT          stdout, stderr or file=NAME, in which %p is the process "
    "and %t the time\n"
    "  DECORATORS      time, utctime, uptime, pid, tid, level, tags and "
    "others, "
    "or none\n"
    "  OUTPUT-OPTIONS  filecount=N,filesize=SIZE\n"
    "-Xlog:disable turns every log off.\n";

// As SplitWords, but lines may be comments, and the words become -XX options.
std::optional<std::vector<std::string>> SplitFlags(std::string_view text) {
  std::vector<std::string> flags;
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    if (absl::StripLeadingAsciiWhitespace(line).starts_with('#')) continue;
    const auto words = SplitWords(line);
    if (!words) return std::nullopt;
    for (const std::string& word : *words) {
      if (word.starts_with('#')) break;
      flags.push_back("-XX:" + word);
    }
  }
  return flags;
}

bool StartsWithAny(std::string_view option,
                   std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(
      prefixes, [option](auto prefix) { return option.starts_with(prefix); });
}

// Whether the launcher made the option up, or takes it to be its own.
bool IsFromLauncher(std::string_view option) {
  return option.starts_with("-Djava.class.path") ||
         option.starts_with("-Dsun.java.command") ||
         option.starts_with("-Dsun.java.launcher");
}

bool ParseSharing(std::string_view option) {
  using Share = archive::Options::Share;
  for (const auto& [name, share] : {std::pair("-Xshare:off", Share::kOff),
                                    std::pair("-Xshare:auto", Share::kAuto),
                                    std::pair("-Xshare:on", Share::kOn),
                                    std::pair("-Xshare:dump", Share::kDump)}) {
    if (option != name) continue;
    archive::archive_options().share = share;
    return true;
  }
  return false;
}

// Java would ignore these mistakes, or report them only much later.
Problem CheckProperties(const Options& all) {
  for (const std::string_view key : {"java.ext.dirs", "java.endorsed.dirs"}) {
    if (const std::string* path = all.Property(key); path && !path->empty()) {
      return absl::StrCat("-D", key, " is not supported: use the class path");
    }
  }
  const std::string* access = all.Property("sun.misc.unsafe.memory.access");
  if (access == nullptr || *access == "allow" || *access == "warn" ||
      *access == "debug" || *access == "deny") {
    return std::nullopt;
  }
  return absl::StrCat("--sun-misc-unsafe-memory-access=", *access,
                      ": the choices are allow, warn, debug and deny");
}

class Parser {
 public:
  Parser(BootOptions& boot, bool ignore_unrecognized)
      : boot_(boot), embedder_ignores_(ignore_unrecognized) {}

  Problem AddEnvironmentVariable(const char* name);
  void Add(const JavaVMOption& option);
  Problem Parse();

 private:
  Problem ExpandOptionFiles();
  bool IsOn(std::string_view flag) const;
  Problem ActOnFlags();
  Problem ParseOption(std::string_view option);
  bool ParseSwitch(std::string_view option);
  bool ParseAssertions(std::string_view option);
  Problem ParseSizeOption(std::string_view option);
  Problem PatchModule(std::string_view patch);
  bool ParsePropertyOption(std::string_view option);

  Options& options_ = options();
  ClassOptions& classes_ = class_options();
  StartFlags& flags_ = start_flags();
  BootOptions& boot_;
  const bool embedder_ignores_;
  std::vector<std::string> words_;
  std::array<int, std::size(kPropertyOptions)> repeats_ = {};
  std::string collection_log_;  // -Xloggc
};

Problem Parser::AddEnvironmentVariable(const char* name) {
  const char* value = secure_getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  Print(stderr, "Picked up %s: %s\n", name, value);
  const auto words = SplitWords(value);
  if (!words) return absl::StrCat("Unmatched quote in ", name);
  words_.insert(words_.end(), words->begin(), words->end());
  return std::nullopt;
}

void Parser::Add(const JavaVMOption& option) {
  const std::string_view text = option.optionString;
  EmbedderHooks& hooks = options_.hooks;
  if (text == "vfprintf") {
    hooks.print = reinterpret_cast<decltype(hooks.print)>(option.extraInfo);
  } else if (text == "exit") {
    hooks.exit = reinterpret_cast<decltype(hooks.exit)>(option.extraInfo);
  } else if (text == "abort") {
    hooks.abort = reinterpret_cast<decltype(hooks.abort)>(option.extraInfo);
  } else {
    words_.emplace_back(text);
  }
}

Problem Parser::ExpandOptionFiles() {
  for (size_t i = words_.size(); i-- > 0;) {
    std::string_view rest = words_[i];
    // The flags in this kind of file lack their "-XX:".
    const bool is_bare = absl::ConsumePrefix(&rest, "-XX:Flags=");
    if (!is_bare && !absl::ConsumePrefix(&rest, "-XX:VMOptionsFile=")) continue;
    const std::string path(rest);
    std::FILE* file = std::fopen(path.c_str(), "re");
    if (file == nullptr) {
      return absl::StrCat("Could not open options file '", path,
                          "': ", std::strerror(errno));
    }
    std::string text;
    for (int c; (c = std::fgetc(file)) != EOF;) text += static_cast<char>(c);
    std::fclose(file);
    const std::string_view body = absl::StripPrefix(text, "\xef\xbb\xbf");
    const auto words = is_bare ? SplitFlags(body) : SplitWords(body);
    if (!words) return absl::StrCat("Unmatched quote in ", path);
    words_.insert(words_.erase(words_.begin() + static_cast<ptrdiff_t>(i)),
                  words->begin(), words->end());
  }
  return std::nullopt;
}

// For the switches that bear on the options before them too.
bool Parser::IsOn(std::string_view flag) const {
  for (std::string_view word : std::views::reverse(words_)) {
    if (!absl::ConsumeSuffix(&word, flag)) continue;
    if (word == "-XX:+" || word == "-XX:-") return word.ends_with('+');
  }
  return false;
}

Problem Parser::Parse() {
  // A dumper is given those of them that it needs.
  if (const std::optional<std::string> file = LinkedOptionsFile();
      file && std::ranges::count(words_, "-Xshare:dump") == 0) {
    words_.insert(words_.begin(), "-XX:VMOptionsFile=" + *file);
  }
  if (Problem problem = ExpandOptionFiles()) return problem;
  if (IsOn("PrintFlagsInitial")) {
    PrintAllFlags();
    std::exit(0);
  }
  const bool ignores = embedder_ignores_ || IsOn("IgnoreUnrecognizedVMOptions");
  const bool echoes = IsOn("PrintVMOptions");
  for (const std::string& word : words_) {
    if (echoes && word.starts_with("-XX:")) {
      Print(stdout, "VM option '%s'\n", word.c_str() + std::strlen("-XX:"));
    }
    flags_.ignore_unrecognized = ignores;
    if (Problem problem = ParseOption(word)) return problem;
    if (!IsFromLauncher(word)) options_.arguments.push_back(word);
  }
  WarnOfUnsupported();
  return ActOnFlags();
}

Problem Parser::ActOnFlags() {
  // A dump rewrites the roots, so no collector may be reading them.
  if (archive::archive_options().share == archive::Options::Share::kDump) {
    if (!options_.java_agents.empty()) {
      return "-Xshare:dump cannot be used with -javaagent";
    }
    if (std::ranges::any_of(options_.arguments, jvmti::IsNativeAgent)) {
      return "-Xshare:dump cannot be used with a native agent";
    }
    if (Problem problem = ParseOption("-XX:ConcGCThreads=0")) return problem;
  }
  if (NeedsModuleForAgents(options_)) {
    ParsePropertyOption(kAddInstrumentModule);
  }
  if (jni::checks_calls) host_options().restore_float_mode = true;
  if (WasFlagGiven("MaxDirectMemorySize")) {
    options_.SetProperty("sun.nio.MaxDirectMemorySize",
                         absl::StrCat(flags_.direct_memory.count()));
  }
  if (WasFlagGiven("AutoBoxCacheMax")) {
    options_.SetProperty("java.lang.Integer.IntegerCache.high",
                         absl::StrCat(flags_.largest_cached_integer));
  }
  if (Problem problem = CheckProperties(options_)) return problem;
  if (flags_.log_collections || flags_.log_collection_details) {
    const std::string option = absl::StrCat(
        "-Xlog:gc", flags_.log_collection_details ? "*" : "", collection_log_);
    if (Problem problem = ParseOption(option)) return problem;
  }
  if (flags_.print_components) {
    Print(stdout, "%s", kAssembly);
    // With no program to run, a launcher would go on to print its usage.
    if (options_.Property("sun.java.launcher") != nullptr &&
        options_.Property("sun.java.command") == nullptr) {
      std::exit(0);
    }
  }
  return CheckCollectorFlags(flags_.collector);
}

Problem Parser::ParseOption(std::string_view option) {
  std::string_view rest = option;
  if (absl::ConsumePrefix(&rest, "-D")) {
    const size_t equals = std::min(rest.find('='), rest.size());
    options_.SetProperty(rest.substr(0, equals),
                         rest.substr(std::min(equals + 1, rest.size())));
    return std::nullopt;
  }
  if (absl::ConsumePrefix(&rest, "-XX:ThreadStackSize=")) {
    const std::optional<Bytes> kilobytes = ParseSize(rest);
    if (!kilobytes) return ApplyFlag(option.substr(std::strlen("-XX:")));
    return ParseSizeOption(absl::StrCat("-Xss", kilobytes->count(), "k"));
  }
  if (absl::ConsumePrefix(&rest, "-XX:OnOutOfMemoryError=")) {
    std::string& commands = options_.diagnostics.commands_when_out_of_memory;
    absl::StrAppend(&commands, commands.empty() ? "" : "\n", rest);
    return std::nullopt;
  }
  for (const Synonym& synonym : kSynonyms) {
    if (option == synonym.option) return ParseOption(synonym.meaning);
  }
  if (absl::ConsumePrefix(&rest, "-XX:")) {
    // Of a flag and its short form, the later counts.
    if (rest.starts_with("MaxHeapSize=")) boot_.memory.maximum_size = {};
    if (rest.starts_with("InitialHeapSize=")) boot_.memory.initial_size = {};
    if (rest.starts_with("NewSize=")) boot_.memory.young_size = {};
    return ApplyFlag(rest);
  }
  if (absl::ConsumePrefix(&rest, "-Xmaxjitcodesize")) {
    return ApplyFlag(absl::StrCat("ReservedCodeCacheSize=", rest));
  }
  if (absl::ConsumePrefix(&rest, "-Xbootclasspath/a:")) {
    AppendToBootPath(rest);
    return std::nullopt;
  }
  if (absl::ConsumePrefix(&rest, "-javaagent:") ||
      absl::ConsumePrefix(&rest, "-agentlib:instrument=")) {
    options_.java_agents.emplace_back(rest);
    return std::nullopt;
  }
  if (option == "-Xlog:help") {
    Print(stdout, "%s", kLogHelp);
    std::exit(0);
  }
  if (option == "-Xinternalversion") {
    Print(stdout, "Tenon %s for linux-amd64\n", TENON_VERSION);
    std::exit(0);
  }
  if (option == "-Xlog" || option.starts_with("-Xlog:")) {
    return ConfigureLog(option);
  }
  if (absl::ConsumePrefix(&rest, "-Xloggc:")) {
    flags_.log_collections = true;
    collection_log_ = absl::StrCat(":file=\"", rest, "\"");
    return std::nullopt;
  }
  for (const std::string_view prefix : {"-Xmx", "-Xms", "-Xmn", "-Xss"}) {
    if (option.starts_with(prefix)) return ParseSizeOption(option);
  }
  if (absl::ConsumePrefix(&rest, "--patch-module=")) {
    if (Problem problem = PatchModule(rest)) return problem;
  }
  if (ParsePropertyOption(option) || ParseSwitch(option) ||
      ParseAssertions(option)) {
    return std::nullopt;
  }
  if (jvmti::IsNativeAgent(option)) return std::nullopt;
  if (StartsWithAny(option, kUnsupportedOptions)) {
    options_.unsupported.emplace_back(option);
    return std::nullopt;
  }
  if (StartsWithAny(option, kHarmlessOptions) || flags_.ignore_unrecognized) {
    options_.ignored.emplace_back(option);
    return std::nullopt;
  }
  return absl::StrCat("Unrecognized option: ", option);
}

bool Parser::ParseSwitch(std::string_view option) {
  if (option == "-Xint") {
    boot_.mode = compiler::Mode::kInterpretOnly;
  } else if (option == "-Xcomp") {
    boot_.mode = compiler::Mode::kCompileEverything;
  } else if (option == "-Xmixed") {
    boot_.mode = compiler::Mode::kMixed;
  } else if (option == "-Xrs") {
    options_.reduce_signal_usage = true;
  } else if (option == "--enable-preview") {
    classes_.enable_preview = true;
  } else if (option == "--finalization=enabled" ||
             option == "--finalization=disabled") {
    options_.finalization = option.ends_with("=enabled");
  } else if (option == "-Xverify" || option == "-Xverify:all" ||
             option == "-Xfuture") {
    classes_.verify_application = classes_.verify_jdk = true;
  } else if (option == "-Xverify:remote" || option == "-Xverify:none") {
    classes_.verify_application = option.ends_with("remote");
    classes_.verify_jdk = false;
  } else {
    return ParseSharing(option);
  }
  return true;
}

bool Parser::ParseAssertions(std::string_view option) {
  AssertionOptions& assertions = options_.assertions;
  const bool enable = option.starts_with("-e");
  if (option == "-esa" || option == "-enablesystemassertions" ||
      option == "-dsa" || option == "-disablesystemassertions") {
    assertions.system_by_default = enable;
    return true;
  }
  const std::string_view name = option.substr(0, option.find(':'));
  if (name != "-ea" && name != "-enableassertions" && name != "-da" &&
      name != "-disableassertions") {
    return false;
  }
  std::string_view scope = absl::StripPrefix(option.substr(name.size()), ":");
  if (scope.empty()) {
    assertions.by_default = enable;
  } else if (absl::ConsumeSuffix(&scope, "...")) {
    assertions.packages.push_back({std::string(scope), enable});
  } else {
    assertions.classes.push_back({std::string(scope), enable});
  }
  return true;
}

Problem Parser::ParseSizeOption(std::string_view option) {
  const std::string_view name = option.substr(0, 4);
  const std::optional<Bytes> size = ParseSize(option.substr(name.size()));
  if (name == "-Xss") {
    if (!size || *size > kLargestStack) {
      return absl::StrCat("Invalid thread stack size: ", option);
    }
    if (*size == Bytes(0)) return std::nullopt;  // It asks for the default.
    if (*size < kSmallestStack) {
      return absl::StrCat(option, ": the thread stack size is too small. ",
                          "Specify at least ", kSmallestStack / KiB(1), "k");
    }
    options_.stack_size = *size;
    flags_.stack_kilobytes = static_cast<int64_t>(*size / KiB(1));
  } else if (name == "-Xmx") {
    if (!size || *size == Bytes(0)) {
      return absl::StrCat("Invalid maximum heap size: ", option);
    }
    boot_.memory.maximum_size = *size;
  } else if (name == "-Xms") {
    if (!size) return absl::StrCat("Invalid initial heap size: ", option);
    boot_.memory.initial_size = *size;
  } else {
    if (!size) return absl::StrCat("Invalid young generation size: ", option);
    boot_.memory.young_size = *size;
  }
  return std::nullopt;
}

Problem Parser::PatchModule(std::string_view patch) {
  const size_t equals = patch.find('=');
  if (equals == std::string_view::npos) {
    return "Missing '=' after module name in --patch-module";
  }
  const std::string_view module = patch.substr(0, equals);
  for (const auto& earlier : classes_.patched_modules) {
    if (earlier.first == module) {
      return absl::StrCat("Cannot specify ", module,
                          " more than once to --patch-module");
    }
  }
  classes_.patched_modules.emplace_back(module,
                                        SplitPath(patch.substr(equals + 1)));
  return std::nullopt;
}

bool Parser::ParsePropertyOption(std::string_view option) {
  for (size_t i = 0; i < repeats_.size(); ++i) {
    const auto [prefix, key] = kPropertyOptions[i];
    if (!absl::ConsumePrefix(&option, prefix)) continue;
    options_.SetProperty(key.ends_with('.') ? absl::StrCat(key, repeats_[i]++)
                                            : std::string(key),
                         option);
    return true;
  }
  return false;
}

}  // namespace

Problem ParseCommandLine(const JavaVMInitArgs& arguments, BootOptions& boot) {
  options().start_time = MonotonicNanoseconds();
  DeclareFlagsWith(DeclareFlags);
  Parser parser(boot, arguments.ignoreUnrecognized != JNI_FALSE);
  if (Problem problem = parser.AddEnvironmentVariable("JAVA_TOOL_OPTIONS")) {
    return problem;
  }
  for (const JavaVMOption& option :
       std::span(arguments.options, std::max(arguments.nOptions, 0))) {
    parser.Add(option);
  }
  if (Problem problem = parser.AddEnvironmentVariable("_JAVA_OPTIONS")) {
    return problem;
  }
  return parser.Parse();
}

}  // namespace tenon::vm
