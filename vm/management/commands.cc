#include "vm/management/commands.h"

#include <algorithm>
#include <cinttypes>

#include "vm/classes/unloading.h"
#include "vm/compiler/compiler.h"
#include "vm/diagnostics/thread_dump.h"
#include "vm/jvmti/jvmti.h"
#include "vm/launch/option_words.h"
#include "vm/management/census.h"
#include "vm/management/flag_reports.h"
#include "vm/management/heap_dump.h"
#include "vm/management/jmx_agent.h"
#include "vm/management/native_heap.h"
#include "vm/management/native_memory.h"
#include "vm/management/pools.h"
#include "vm/management/recording_commands.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/objects/strings.h"
#include "vm/settings/options.h"
#include "vm/settings/text.h"

namespace tenon::vm::management {
namespace {

using Kind = Parameter::Kind;

constexpr char kSupport[] = "jdk/internal/vm/VMSupport";
constexpr char kDumper[] = "jdk/internal/vm/ThreadDumper";

constinit KnownMethod system_properties(kSupport,
                                        "serializePropertiesToByteArray",
                                        "()[B");
constinit KnownMethod agent_properties(kSupport,
                                       "serializeAgentPropertiesToByteArray",
                                       "()[B");
constinit KnownMethod dump_as_text(kDumper, "dumpThreads",
                                   "(Ljava/lang/String;Z)[B");
constinit KnownMethod dump_as_json(kDumper, "dumpThreadsToJson",
                                   "(Ljava/lang/String;Z)[B");
constinit KnownMethod run_finalization("java/lang/System", "runFinalization",
                                       "()V");

std::string Refuse(Thread& thread, const std::string& message) {
  Throw(thread, Throwable::kIllegalArgumentException, ToModifiedUtf8(message));
  return "";
}

std::string TextOfBytes(Ref array) {
  if (!array) return "";
  const std::span<const char> bytes = array.Elements<char>();
  return {bytes.begin(), bytes.end()};
}

const char* PropertyOr(std::string_view key, const char* otherwise) {
  const std::string* value = options().Property(key);
  return value != nullptr ? value->c_str() : otherwise;
}

std::string Version(Thread& /*thread*/, const Arguments& /*arguments*/) {
  return Format("Tenon version %s\nJDK %s\n", PropertyOr("java.vm.version", ""),
                PropertyOr("java.vm.specification.version", ""));
}

std::string Uptime(Thread& /*thread*/, const Arguments& /*arguments*/) {
  const int64_t time = UptimeMilliseconds();
  return Format("%" PRId64 ".%03" PRId64 " s\n", time / 1000, time % 1000);
}

std::string CommandLine(Thread& /*thread*/, const Arguments& /*arguments*/) {
  return Format(
      "VM Arguments:\njvm_args: %s\njava_command: %s\n"
      "java_class_path (initial): %s\nLauncher Type: %s\n",
      options().JoinedArguments().c_str(),
      PropertyOr("sun.java.command", "<unknown>"),
      PropertyOr("java.class.path", ""),
      PropertyOr("sun.java.launcher", "generic"));
}

std::string SystemProperties(Thread& thread, const Arguments& /*arguments*/) {
  return TextOfBytes(system_properties.Call<Ref>(thread));
}

std::string Flags(Thread& /*thread*/, const Arguments& arguments) {
  const bool all = arguments.IsOn("-all");
  std::string text;
  for (const FlagReport& flag : ReportFlags()) {
    if (all || flag.origin != FlagReport::Origin::kDefault ||
        flag.name == "MaxHeapSize") {
      text += flag.AsOption() + (all ? "\n" : " ");
    }
  }
  return all ? text : text + "\n";
}

std::string SetFlag(Thread& thread, const Arguments& arguments) {
  const auto problem =
      ChangeFlag(thread, arguments.Text("name"), arguments.Text("value"));
  return problem ? Refuse(thread, *problem) : "";
}

std::string Collect(Thread& thread, const Arguments& /*arguments*/) {
  compiler::SweepCode(thread);
  memory::Collect(thread);
  return "";
}

std::string Trim(Thread& thread, const Arguments& /*arguments*/) {
  const SafeScope safe(thread);
  return TrimNativeHeap() + "\n";
}

std::string Finalize(Thread& thread, const Arguments& /*arguments*/) {
  run_finalization.Call(thread);
  return "";
}

std::string HeapInfo(Thread& /*thread*/, const Arguments& /*arguments*/) {
  const memory::Usage whole = memory::CurrentUsage();
  std::string text = Format("heap  reserved %zuK, committed %zuK, used %zuK\n",
                            whole.maximum / KiB(1), whole.committed / KiB(1),
                            whole.used / KiB(1));
  for (size_t pool = 0; pool < CountPools(); ++pool) {
    text += Format("%s%s  used %zuK\n", pool < CountHeapPools() ? "  " : "",
                   NameOfPool(pool), UsageOfPool(pool).used / KiB(1));
  }
  return text;
}

std::string Histogram(Thread& thread, const Arguments& arguments) {
  if (!arguments.IsOn("-all")) CollectEverything(thread);
  return ToStandardUtf8(ClassHistogram(thread));
}

std::string HeapDump(Thread& thread, const Arguments& arguments) {
  const std::string path = WithProcessId(arguments.Text("filename"));
  const std::string_view level = arguments.Text("-gz");
  if (level.size() > 1 || level.find_first_not_of("123456789") != level.npos) {
    return Refuse(thread, "-gz takes a level from 1 to 9");
  }
  if (!arguments.IsOn("-all")) CollectEverything(thread);
  std::string outcome;
  if (const auto problem =
          DumpHeap(thread, path, arguments.IsOn("-overwrite"), outcome,
                   level.empty() ? 0 : level[0] - '0')) {
    outcome = "Unable to create " + path + ": " + *problem + "\n";
  }
  return "Dumping heap to " + path + " ...\n" + outcome;
}

std::string PrintThreads(Thread& thread, const Arguments& arguments) {
  return DescribeAllThreads(thread, arguments.IsOn("-l"));
}

std::string DumpThreadsToFile(Thread& thread, const Arguments& arguments) {
  const Local path(thread, NewString(thread, ToModifiedUtf8(WithProcessId(
                                                 arguments.Text("filepath")))));
  if (!path) return "";
  KnownMethod& dump =
      arguments.Text("-format") == "json" ? dump_as_json : dump_as_text;
  return TextOfBytes(
      dump.Call<Ref>(thread, path, arguments.IsOn("-overwrite")));
}

std::string Help(Thread& thread, const Arguments& arguments);

constexpr Parameter kFlagsParameters[] = {
    {"-all", Kind::kSwitch, "Lists those that were not set, too."}};
constexpr Parameter kSetFlagParameters[] = {
    {"name", Kind::kRequired, "The flag."},
    {"value", Kind::kRequired, "Its new value."}};
constexpr Parameter kWithoutCollecting = {"-all", Kind::kSwitch,
                                          "Does not collect first."};
constexpr Parameter kOverwrite = {"-overwrite", Kind::kSwitch,
                                  "Replaces the file if it exists."};
constexpr Parameter kHistogramParameters[] = {kWithoutCollecting};
constexpr Parameter kHeapDumpParameters[] = {
    {"filename", Kind::kRequired, "The file to write."},
    kWithoutCollecting,
    {"-gz", Kind::kOption, "Compresses it with gzip, at a level from 1 to 9."},
    kOverwrite};
constexpr Parameter kPrintThreadsParameters[] = {
    {"-l", Kind::kSwitch,
     "Lists the java.util.concurrent locks that are held."},
    {"-e", Kind::kSwitch, "Adds nothing; it is accepted as HotSpot has it."}};
constexpr Parameter kDumpThreadsParameters[] = {
    {"filepath", Kind::kRequired, "The file to write."},
    {"-format", Kind::kOption, "plain or json."},
    kOverwrite};
constexpr Parameter kHelpParameters[] = {
    {"command", Kind::kOptional, "The command to explain."}};

constexpr Command ReadingOwnWords(Command command) {
  command.reads_own_words = true;
  return command;
}

constexpr Parameter kLoadAgentParameters[] = {
    {"path", Kind::kRequired,
     "A native agent's library, or a Java agent's jar."},
    {"option", Kind::kOptional, "What the agent is given."}};

std::string LoadAgent(Thread& thread, const Arguments& arguments) {
  const std::string path(arguments.Text("path"));
  const std::string option(arguments.Text("option"));
  if (!path.ends_with(".jar")) {
    return jvmti::Attach(thread, path, /*is_path=*/true, option);
  }
  return jvmti::Attach(thread, "instrument", /*is_path=*/false,
                       option.empty() ? path : path + "=" + option);
}

std::string DumpAgentData(Thread& thread, const Arguments& /*arguments*/) {
  jvmti::RequestDataDump(thread);
  return "";
}

constexpr Command kCommands[] = {
    {"GC.class_histogram", Histogram,
     "Counts the reachable objects of each class.", kHistogramParameters},
    {"GC.heap_dump", HeapDump, "Writes the reachable objects to an HPROF file.",
     kHeapDumpParameters, /*is_local=*/true},
    {"GC.heap_info", HeapInfo, "Shows the sizes of the heap and of its pools."},
    {"GC.run", Collect, "Collects the whole heap."},
    {"GC.run_finalization", Finalize, "Calls System.runFinalization()."},
    ReadingOwnWords(
        {"JFR.check", CheckRecordings, "Lists the flight recordings."}),
    ReadingOwnWords({"JFR.configure", ConfigureRecordings,
                     "Shows or changes the flight recorder's options."}),
    ReadingOwnWords(
        {"JFR.dump", DumpRecording, "Copies a flight recording to a file."}),
    ReadingOwnWords(
        {"JFR.start", StartRecording, "Starts a flight recording."}),
    ReadingOwnWords({"JFR.stop", StopRecording, "Stops a flight recording."}),
    ReadingOwnWords({"JFR.view", ViewRecording,
                     "Shows a table of what has been recorded."}),
    {"JVMTI.agent_load", LoadAgent, "Loads an agent into the running VM.",
     kLoadAgentParameters, /*is_local=*/true},
    {"JVMTI.data_dump", DumpAgentData, "Asks agents to write out their data."},
    {"ManagementAgent.start", StartRemoteAgent,
     "Starts the JMX agent on a port.", kRemoteAgentParameters,
     /*is_local=*/true},
    {"ManagementAgent.start_local",
     StartLocalAgent,
     "Starts the JMX agent for tools on this machine.",
     {},
     /*is_local=*/true},
    {"ManagementAgent.status",
     DescribeAgent,
     "Shows where the JMX agent listens.",
     {},
     /*is_local=*/true},
    {"ManagementAgent.stop",
     StopRemoteAgent,
     "Closes the JMX agent's port.",
     {},
     /*is_local=*/true},
    {"System.trim_native_heap", Trim,
     "Gives the system back what has been freed to the C library."},
    {"Thread.dump_to_file", DumpThreadsToFile,
     "Writes every thread's stack to a file, virtual threads' too.",
     kDumpThreadsParameters, /*is_local=*/true},
    {"Thread.print", PrintThreads,
     "Shows every thread's stack and locks, and any deadlocks.",
     kPrintThreadsParameters},
    {"VM.command_line", CommandLine, "Shows how the VM was started."},
    {"VM.flags", Flags, "Shows the flags that are set.", kFlagsParameters},
    {"VM.native_memory", ReportNativeMemory,
     "Shows what memory is used for; it needs "
     "-XX:NativeMemoryTracking=summary.",
     kNativeMemoryParameters},
    {"VM.set_flag", SetFlag, "Changes a writeable flag.", kSetFlagParameters},
    {"VM.system_properties", SystemProperties, "Shows the system properties."},
    {"VM.uptime", Uptime, "Shows how long the VM has run."},
    {"VM.version", Version, "Shows the VM's version."},
    {"help", Help, "Lists the commands, or explains one.", kHelpParameters},
};

// Throws if there is none.
const Command* FindCommand(Thread& thread, Caller caller,
                           std::string_view name) {
  for (const Command* command : CommandsFor(caller)) {
    if (name == command->name) return command;
  }
  Refuse(thread, "Unknown diagnostic command: Tenon does not have " +
                     std::string(name) + "; 'help' lists what it has");
  return nullptr;
}

std::string Help(Thread& thread, const Arguments& arguments) {
  std::string text;
  if (arguments.Text("command").empty()) {
    text = "The following commands are available:\n";
    for (const Command& command : kCommands) {
      text += Format("%s\n", command.name);
    }
    return text + "\nFor more about one of them, use 'help <command>'.\n";
  }
  const Command* command =
      FindCommand(thread, Caller::kAttachedTool, arguments.Text("command"));
  if (command == nullptr) return "";
  text = Format("%s\n%s\n", command->name, command->help);
  if (command->reads_own_words) {
    text += command->run(thread, {.values = {{"", "help"}}});
  }
  for (const Parameter& parameter : command->parameters) {
    text += Format(parameter.is_positional() ? "  <%s>: %s\n" : "  %s: %s\n",
                   parameter.name, parameter.help);
  }
  return text;
}

// Returns what is wrong with the words, or nothing.
std::optional<std::string> Match(const Command& command,
                                 std::span<const std::string> words,
                                 Arguments& arguments) {
  for (const std::string& word : words) {
    if (command.reads_own_words) {
      arguments.values.emplace_back("", word);
      continue;
    }
    const size_t equals = std::min(word.find('='), word.size());
    const auto parameter =
        std::ranges::find_if(command.parameters, [&](const Parameter& each) {
          return each.is_positional() ? !word.starts_with('-') &&
                                            arguments.Text(each.name).empty()
                                      : word.substr(0, equals) == each.name;
        });
    if (parameter == command.parameters.end()) {
      return "Unknown argument '" + word + "' of " + command.name;
    }
    std::string value = word;
    if (word.substr(0, equals) == parameter->name && equals < word.size()) {
      value = word.substr(equals + 1);
    } else if (!parameter->is_positional()) {
      value = parameter->kind == Kind::kSwitch ? "true" : "";
    }
    if (parameter->kind == Kind::kSwitch && value != "true" &&
        value != "false") {
      return Format("%s takes true or false", parameter->name);
    }
    arguments.values.emplace_back(parameter->name, value);
  }
  for (const Parameter& each : command.parameters) {
    if (each.kind == Kind::kRequired && arguments.Text(each.name).empty()) {
      return Format("The argument '%s' is mandatory.", each.name);
    }
  }
  return std::nullopt;
}

}  // namespace

std::string_view Arguments::Text(std::string_view name) const {
  for (const auto& [parameter, value] : values) {
    if (parameter == name) return value;
  }
  return {};
}

bool Arguments::IsOn(std::string_view name) const {
  return Text(name) == "true";
}

std::vector<const Command*> CommandsFor(Caller caller) {
  std::vector<const Command*> offered;
  for (const Command& command : kCommands) {
    if (caller == Caller::kAttachedTool || !command.is_local) {
      offered.push_back(&command);
    }
  }
  return offered;
}

std::string RunCommand(Thread& thread, Caller caller,
                       std::span<const std::string> words) {
  const Command* command = FindCommand(thread, caller, words.front());
  if (command == nullptr) return "";
  Arguments arguments;
  if (const auto problem = Match(*command, words.subspan(1), arguments)) {
    return Refuse(thread, *problem);
  }
  return command->run(thread, arguments);
}

std::string RunCommandLines(Thread& thread, Caller caller,
                            std::string_view text) {
  std::string output;
  while (!text.empty() && !thread.has_exception()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const size_t start = line.find_first_not_of(" \t");
    if (start != line.npos && line[start] == '#') continue;
    const auto words = SplitWords(line);
    if (!words) {
      return Refuse(thread, "Unmatched quote in " + std::string(line));
    }
    if (!words->empty()) output += RunCommand(thread, caller, *words);
  }
  return output;
}

std::string DescribeOnQuit(Thread& thread) {
  const QuitFlags wanted = quit_flags;
  const std::string threads = DescribeAllThreads(thread, wanted.synchronizers);
  return wanted.histogram ? threads + Histogram(thread, {}) : threads;
}

std::string AgentProperties(Thread& thread) {
  return TextOfBytes(agent_properties.Call<Ref>(thread));
}

}  // namespace tenon::vm::management
