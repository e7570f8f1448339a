#include "vm/boot/flags.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "base/flag_table.h"
#include "base/os_thread.h"
#include "vm/archiver/archiver.h"
#include "vm/compiler/compiler.h"
#include "vm/jni/checks.h"
#include "vm/management/commands.h"
#include "vm/management/flag_reports.h"
#include "vm/management/native_heap.h"
#include "vm/management/native_memory.h"
#include "vm/management/perf_data.h"
#include "vm/memory/memory.h"
#include "vm/recorder/recorder.h"
#include "vm/settings/class_options.h"
#include "vm/settings/flags.h"
#include "vm/settings/foreign_flags.h"
#include "vm/settings/host.h"
#include "vm/settings/messages.h"
#include "vm/settings/options.h"
#include "vm/settings/text.h"
#include "vm/signals/crash_handler.h"

namespace tenon::vm {
namespace {

using management::FlagReport;
using management::ReportFlags;
using Problem = std::optional<std::string>;

constinit StartFlags start;
// Only a command line that has one of them pays for it.
constinit ForeignFlags* foreign = nullptr;

void AddProcessFlags(FlagTable& flags) {
  Options& all = options();
  ResourceOptions& resources = resource_options();
  flags.Add("ActiveProcessorCount", &resources.processors,
            "The processors to work with; 0 asks the system.");
  flags.Add(
      "MaxRAM", &resources.memory,
      "The memory that the default -Xmx is a share of; 0 asks the system.");
  flags.Add("UseContainerSupport", &resources.use_cgroup,
            "Heeds the cgroup's limits on processors and memory.");
  flags.Add("MaxDirectMemorySize", &start.direct_memory,
            "The most that direct buffers may take; by default, -Xmx.");
  flags.Add("MaxMetaspaceSize", &all.metadata_limit,
            "The most that loaded classes may take; 0 is no limit.");
  flags.Add("ThreadStackSize", &start.stack_kilobytes,
            "A thread's stack, in kilobytes (-Xss).");
  flags.Add("AutoBoxCacheMax", &start.largest_cached_integer,
            "The largest value whose Integer is cached.");
  flags.Add("DisableExplicitGC", &all.disable_explicit_gc,
            "Makes System.gc() do nothing.");
  flags.Add("ReduceSignalUsage", &all.reduce_signal_usage,
            "Leaves the signals that end or dump the VM alone (-Xrs).");
  flags.Add("BytecodeVerificationRemote", &class_options().verify_application,
            "Verifies the classes that are not the JDK's.");
  flags.Add("BytecodeVerificationLocal", &class_options().verify_jdk,
            "Verifies the JDK's classes.");
  flags.Add("IgnoreUnrecognizedVMOptions", &start.ignore_unrecognized,
            "Skips the options that neither Tenon nor HotSpot has.");
  flags.Add("TrimNativeHeapInterval", &start.trim_milliseconds,
            "Milliseconds between returns of the C library's free memory; 0 "
            "makes none.");
}

Problem CheckGzipLevel(std::string_view level,
                       std::vector<std::string>& /*unsupported*/) {
  if (ParseSize(level) <= Bytes(9)) return std::nullopt;
  return absl::StrCat("-XX:HeapDumpGzipLevel must be from 0 to 9, not ", level);
}

void AddDiagnosticFlags(FlagTable& flags) {
  DiagnosticOptions& all = options().diagnostics;
  flags.Add("HeapDumpOnOutOfMemoryError", &all.dump_when_out_of_memory,
            "Writes the heap to a file at the first OutOfMemoryError.");
  flags.Add("HeapDumpPath", &all.heap_dump_path, "That file, or its folder.");
  flags.Add("HeapDumpGzipLevel", &management::heap_dump_gzip_level,
            "Compresses it, at a level from 1 to 9; 0 does not.",
            CheckGzipLevel);
  flags.Add("OnOutOfMemoryError", &all.commands_when_out_of_memory,
            "Shell commands to run at the first OutOfMemoryError.");
  flags.Add("ExitOnOutOfMemoryError", &all.exit_when_out_of_memory,
            "Exits with status 3 at the first OutOfMemoryError.");
  flags.Add("CrashOnOutOfMemoryError", &all.crash_when_out_of_memory,
            "Aborts with a crash report at the first OutOfMemoryError.");
  flags.Add("ErrorFile", &all.crash_report_path,
            "A file that gets a copy of the crash report.");
  flags.Add("OnError", &crash_commands(),
            "A shell command to run after that report.");
  flags.Add("CheckJNICalls", &jni::checks_calls,
            "Checks what native code gives JNI's functions (-Xcheck:jni).");
  flags.Add("DisableAttachMechanism", &all.refuse_attach,
            "Keeps jcmd and its kin from attaching.");
  flags.Add("EnableDynamicAgentLoading", &options().allow_attached_agents,
            "Lets a tool that attaches load a Java agent.");
  flags.Add("StartAttachListener", &all.listen_from_start,
            "Listens for jcmd from the start, and needs no SIGQUIT for it.");
  flags.Add("ShowCodeDetailsInExceptionMessages",
            &options().helpful_null_pointer_messages,
            "Has a NullPointerException say what was null.");
  flags.Add("MaxJavaStackTraceDepth", &options().stack_trace_depth,
            "The most frames that an exception records; 0 is no limit.");
  flags.Add("StackTraceInThrowable", &options().stack_traces,
            "Has exceptions record their frames.");
  flags.Add("PrintGC", &start.log_collections, "As -Xlog:gc.");
  flags.Add("PrintGCDetails", &start.log_collection_details, "As -Xlog:gc*.");
  flags.Add("PrintCommandLineFlags", &start.print_command_line,
            "Lists the flags that were given, and the heap's size.");
  flags.Add("PrintComponents", &start.print_components,
            "Lists the components that are linked in.");
  flags.Add("PrintFlagsFinal", &start.print_flags, "Lists these flags.");
  flags.Add("PrintFlagsInitial", &start.print_initial_flags,
            "Lists them with their defaults, and exits.");
  flags.Add("PrintVMOptions", &start.print_options, "Echoes each -XX option.");
  flags.Add("PrintWarnings", &start.print_warnings,
            "Names the options that are not supported.");
  flags.Add("PrintConcurrentLocks", &management::quit_flags.synchronizers,
            "Has SIGQUIT list the java.util.concurrent locks that are held.");
  flags.Add("PrintClassHistogram", &management::quit_flags.histogram,
            "Has SIGQUIT count the objects of each class.");
  flags.Add("PrintIgnoredOptions", &start.print_ignored,
            "Lists the options that were given and mean nothing to Tenon.");
}

std::string Suggest(std::string_view word, const FlagTable& hotspot) {
  std::vector<std::string_view> names;
  for (const FlagTable* table : {&AllFlags(), &hotspot}) {
    for (const auto& flag : table->flags()) names.push_back(flag.name);
  }
  const std::string_view name = ClosestName(word, names);
  if (name.empty()) return "";
  const FlagTable::Flag* flag = AllFlags().Find(name);
  if (flag == nullptr) flag = hotspot.Find(name);
  return std::holds_alternative<bool*>(flag->target)
             ? absl::StrCat("\nDid you mean '(+/-)", name, "'?")
             : absl::StrCat("\nDid you mean '", name, "=<value>'?");
}

}  // namespace

StartFlags& start_flags() { return start; }

void DeclareFlags(FlagTable& flags) {
  AddProcessFlags(flags);
  AddDiagnosticFlags(flags);
  management::AddNativeMemoryFlags(flags);
  management::AddPerfDataFlags(flags);
  AddHostFlags(flags);
  AddCollectorFlags(flags, start.collector);
  archive::AddFlags(flags);
  memory::AddFlags(flags);
  compiler::AddFlags(flags);
  recorder::AddFlags(flags);
}

// A flag of the runtime's own hides HotSpot's of that name.
Problem ApplyFlag(std::string_view setting) {
  const std::string_view name = NameIn(setting);
  // These may have a colon for the equals sign, or no value at all.
  if ((name == "StartFlightRecording" || name == "FlightRecorderOptions") &&
      setting.starts_with(name)) {
    return AllFlags().Set(absl::StrCat(
        name, "=", setting.substr(std::min(name.size() + 1, setting.size()))));
  }
  if (AllFlags().Find(name) != nullptr) {
    return AllFlags().Set(setting, options().unsupported);
  }
  if (foreign == nullptr) foreign = new ForeignFlags;
  if (foreign->table().Find(name) != nullptr) {
    if (Problem problem = foreign->Take(setting)) return problem;
  } else if (!start.ignore_unrecognized) {
    return AllFlags().Set(setting).value_or("") +
           Suggest(name, foreign->table());
  }
  options().ignored.push_back(absl::StrCat("-XX:", setting));
  return std::nullopt;
}

void WarnOfUnsupported() {
  std::vector<std::string>& unsupported = options().unsupported;
  options().ignored.insert(options().ignored.end(), unsupported.begin(),
                           unsupported.end());
  if (foreign != nullptr) {
    for (const std::string& setting : foreign->unmet()) {
      unsupported.push_back("-XX:" + setting);
    }
  }
  if (!start.print_warnings) return;
  for (auto option = unsupported.begin(); option != unsupported.end();
       ++option) {
    if (std::find(unsupported.begin(), option, *option) != option) continue;
    Print(stderr, "Tenon warning: %s is not supported, and is ignored\n",
          option->c_str());
  }
}

// Start scripts read HotSpot's columns, so a flag's meaning gets its own line.
void PrintAllFlags() {
  constexpr const char* kTypes[] = {"bool", "size_t", "ccstr", "double"};
  Print(stdout, "[Global flags]\n");
  for (const FlagReport& flag : ReportFlags()) {
    Print(stdout, "%9s %-40s = %-20s {%s} {%s}\n", kTypes[flag.value.index()],
          std::string(flag.name).c_str(), flag.ValueAsText().c_str(),
          flag.is_writeable ? "manageable" : "product",
          flag.origin == FlagReport::Origin::kDefault ? "default"
                                                      : "command line");
    if (const FlagTable::Flag* own = AllFlags().Find(flag.name)) {
      Print(stdout, "            %s\n", std::string(own->help).c_str());
    }
  }
}

void StartRequestedThreads() {
  memory::PlanPeriodicCollections();
  if (start.trim_milliseconds != 0 &&
      !management::TrimNativeHeapEvery(start.trim_milliseconds)) {
    Print(stderr,
          "Tenon warning: the system refused a thread for "
          "-XX:TrimNativeHeapInterval\n");
  }
}

void PrintRequestedLists() {
  if (start.print_flags) PrintAllFlags();
  if (start.print_command_line) {
    for (const FlagReport& flag : ReportFlags()) {
      if (flag.origin != FlagReport::Origin::kDefault ||
          flag.name == "MaxHeapSize") {
        Print(stdout, "%s ", flag.AsOption().c_str());
      }
    }
    Print(stdout, "\n");
  }
  if (start.print_ignored) {
    for (const std::string& option : options().ignored) {
      Print(stdout, "Ignored: %s\n", option.c_str());
    }
  }
}

}  // namespace tenon::vm
