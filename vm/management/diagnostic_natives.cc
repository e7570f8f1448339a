// HotSpotDiagnosticMXBean and DiagnosticCommandMBean.

#include <algorithm>
#include <string>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "vm/classes/unloading.h"
#include "vm/management/commands.h"
#include "vm/management/flag_reports.h"
#include "vm/management/heap_dump.h"
#include "vm/management/tables.h"
#include "vm/objects/building.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"
#include "vm/settings/text.h"

namespace tenon::vm::management {
namespace {

constexpr char kFlag[] = "com/sun/management/internal/Flag";
constexpr char kCommandInfo[] =
    "com/sun/management/internal/DiagnosticCommandInfo";
constexpr char kParameterInfo[] =
    "com/sun/management/internal/DiagnosticCommandArgumentInfo";

constinit KnownClass io_exception("java/io/IOException");
constinit KnownClass command_info_class(kCommandInfo);
constinit KnownClass parameter_info_class(kParameterInfo);
constinit KnownMethod new_flag(kFlag, "<init>",
                               "(Ljava/lang/String;Ljava/lang/Object;ZZ"
                               "Lcom/sun/management/VMOption$Origin;)V");
constinit KnownMethod origin_named(
    "com/sun/management/VMOption$Origin", "valueOf",
    "(Ljava/lang/String;)Lcom/sun/management/VMOption$Origin;");
constinit KnownMethod new_command_info(
    kCommandInfo, "<init>",
    "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ZLjava/util/"
    "List;)V");
constinit KnownMethod new_parameter_info(
    kParameterInfo, "<init>",
    "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;"
    "ZZZI)V");
constinit KnownMethod as_list("java/util/Arrays", "asList",
                              "([Ljava/lang/Object;)Ljava/util/List;");

// It does nothing once something has thrown, so calls can follow each other.
Ref NewText(Thread& thread, std::string_view text) {
  return thread.has_exception() ? nullptr
                                : NewString(thread, ToModifiedUtf8(text));
}

std::string TextOf(Ref string) { return ToStandardUtf8(ToUtf8(string)); }

Ref BoxValue(Thread& thread, const FlagReport& flag) {
  if (const bool* is_on = std::get_if<bool>(&flag.value)) {
    return Box(thread, BasicType::kBoolean, Slot::Of(*is_on));
  }
  if (const int64_t* number = std::get_if<int64_t>(&flag.value)) {
    return Box(thread, BasicType::kLong, Slot::Of(*number));
  }
  if (const double* number = std::get_if<double>(&flag.value)) {
    return Box(thread, BasicType::kDouble, Slot::Of(*number));
  }
  return NewText(thread, *std::get_if<std::string>(&flag.value));
}

Ref NewFlag(Thread& thread, const FlagReport& flag) {
  constexpr const char* kOrigins[] = {"DEFAULT", "VM_CREATION", "MANAGEMENT"};
  const Local value(thread, BoxValue(thread, flag));
  const Local name(thread, NewText(thread, flag.name));
  Local origin(thread,
               NewText(thread, kOrigins[static_cast<int>(flag.origin)]));
  if (origin) origin = origin_named.Call<Ref>(thread, origin);
  if (!origin) return nullptr;
  return new_flag.New(thread, name, value, flag.is_writeable,
                      /*external=*/true, origin);
}

int32_t CountFlags(Thread& /*thread*/) {
  return static_cast<int32_t>(ReportFlags().size());
}

// Java asks for one flag by name, or for all of them.
int32_t FillFlags(Thread& thread, Ref names, Handle flags, int32_t /*count*/) {
  std::vector<FlagReport> reports = ReportFlags();
  if (names) {
    const std::string wanted = TextOf(ElementAt(names, 0));
    std::erase_if(reports,
                  [&](const auto& flag) { return flag.name != wanted; });
  }
  int32_t count = 0;
  for (const FlagReport& report : reports) {
    const Ref flag = NewFlag(thread, report);
    if (!flag) return 0;
    SetElement(*flags, count++, flag);
  }
  return count;
}

void Change(Thread& thread, Ref name, const std::string& value) {
  if (const auto problem = ChangeFlag(thread, TextOf(name), value)) {
    Throw(thread, Throwable::kIllegalArgumentException, *problem);
  }
}

void SetSwitch(Thread& thread, Ref name, bool is_on) {
  Change(thread, name, is_on ? "true" : "false");
}

void SetInteger(Thread& thread, Ref name, int64_t value) {
  Change(thread, name, std::to_string(value));
}

void SetFraction(Thread& thread, Ref name, double value) {
  Change(thread, name, absl::StrCat(value));
}

void SetText(Thread& thread, Ref name, Ref value) {
  Change(thread, name, TextOf(value));
}

Ref FlagNames(Thread& thread) {
  const std::vector<FlagReport> reports = ReportFlags();
  return NewFilledArray(thread, known::string, reports.size(), [&](size_t i) {
    return NewText(thread, reports[i].name);
  });
}

constexpr NativeEntry kFlagMethods[] = {
    {"initialize", DoNothing},  // It finds the origins, as NewFlag does here.
    {"getAllFlagNames", kNative<FlagNames>},
    {"getInternalFlagCount", kNative<CountFlags>},
    {"getFlags", kNative<FillFlags>},
    {"setBooleanValue", kNative<SetSwitch>},
    {"setLongValue", kNative<SetInteger>},
    {"setDoubleValue", kNative<SetFraction>},
    {"setStringValue", kNative<SetText>},
};

void DumpHeapTo(Thread& thread, Ref /*self*/, Ref file, bool collect_first) {
  if (!file) {
    Throw(thread, Throwable::kNullPointerException);
    return;
  }
  const std::string path = TextOf(file);
  if (collect_first) CollectEverything(thread);
  std::string summary;
  const auto problem = DumpHeap(thread, path, /*overwrite=*/false, summary);
  if (!problem) return;
  Class* klass = io_exception.Load(thread);
  const Local message(thread, NewText(thread, *problem));
  if (message) Throw(thread, klass, message);
}

constexpr NativeEntry kDiagnosticMethods[] = {
    {"dumpHeap0", kNative<DumpHeapTo>},
};

Ref CommandNames(Thread& thread, Ref /*self*/) {
  const std::vector<const Command*> commands = CommandsFor(Caller::kBean);
  return NewFilledArray(thread, known::string, commands.size(), [&](size_t i) {
    return NewText(thread, commands[i]->name);
  });
}

// Positional parameters come first in a command's list.
Ref NewParameterInfo(Thread& thread, const Parameter& parameter, size_t index) {
  const bool is_switch = parameter.kind == Parameter::Kind::kSwitch;
  const Local name(thread, NewText(thread, parameter.name));
  const Local help(thread, NewText(thread, parameter.help));
  const Local type(thread, NewText(thread, is_switch ? "BOOLEAN" : "STRING"));
  if (!type) return nullptr;
  return new_parameter_info.New(
      thread, name, help, type, /*default_value=*/nullptr,
      parameter.kind == Parameter::Kind::kRequired, !parameter.is_positional(),
      /*multiple=*/false,
      parameter.is_positional() ? static_cast<int32_t>(index) : -1);
}

Ref NewCommandInfo(Thread& thread, const Command& command) {
  Local parameters(thread,
                   NewFilledArray(thread, parameter_info_class,
                                  command.parameters.size(), [&](size_t i) {
                                    return NewParameterInfo(
                                        thread, command.parameters[i], i);
                                  }));
  if (parameters) parameters = as_list.Call<Ref>(thread, parameters);
  const Local name(thread, NewText(thread, command.name));
  const Local help(thread, NewText(thread, command.help));
  const Local impact(thread, NewText(thread, "Unknown"));
  if (!impact) return nullptr;
  return new_command_info.New(thread, name, help, impact, /*enabled=*/true,
                              parameters);
}

// Java passes back the names that it has just been given.
Ref CommandInfos(Thread& thread, Ref /*self*/, Ref /*names*/) {
  const std::vector<const Command*> commands = CommandsFor(Caller::kBean);
  return NewFilledArray(
      thread, command_info_class, commands.size(),
      [&](size_t i) { return NewCommandInfo(thread, *commands[i]); });
}

Ref Execute(Thread& thread, Ref /*self*/, Ref line) {
  return NewText(thread, RunCommandLines(thread, Caller::kBean, TextOf(line)));
}

constexpr NativeEntry kCommandMethods[] = {
    {"getDiagnosticCommands", kNative<CommandNames>},
    {"getDiagnosticCommandInfo", kNative<CommandInfos>},
    {"executeDiagnosticCommand", kNative<Execute>},
    // It would tell of new commands, and none ever come.
    {"setNotificationEnabled", DoNothing},
};

constexpr NativeClass kClasses[] = {
    {kFlag, kFlagMethods},
    {"com/sun/management/internal/HotSpotDiagnostic", kDiagnosticMethods},
    {"com/sun/management/internal/DiagnosticCommandImpl", kCommandMethods},
};

}  // namespace

std::span<const NativeClass> DiagnosticNatives() { return kClasses; }

}  // namespace tenon::vm::management
