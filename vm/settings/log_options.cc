#include "vm/settings/log_options.h"

#include <algorithm>
#include <array>
#include <ctime>
#include <list>
#include <ranges>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/mutex.h"
#include "vm/settings/class_options.h"
#include "vm/settings/hotspot_names.h"
#include "vm/settings/log_output.h"
#include "vm/settings/logs.h"
#include "vm/settings/options.h"
#include "vm/settings/text.h"

namespace tenon::vm {
namespace {

using Problem = std::optional<std::string>;

// The tags of the lines that Tenon has. The first of each names its log.
constexpr std::string_view kTagSets[] = {"cds",
                                         "class,load",
                                         "class,unload",
                                         "gc",
                                         "gc,age",
                                         "gc,cpu",
                                         "gc,heap",
                                         "gc,init",
                                         "gc,phases",
                                         "gc,refine",
                                         "gc,start",
                                         "gc,stringdedup",
                                         "gc,task",
                                         "redefine,class,load",
                                         "redefine,class,load,exceptions",
                                         "safepoint",
                                         "trimnative"};

// Viewers of HotSpot's logs expect these lines only if "debug" was asked for.
constexpr std::string_view kDebugTags = "gc,age";

// "gc+phases*=debug". It has no tags if it is "all".
struct Selection {
  bool Matches(std::string_view line_tags) const {
    const std::vector<std::string_view> of_line =
        absl::StrSplit(line_tags, ',');
    return (allows_more || tags.size() == of_line.size()) &&
           std::ranges::all_of(tags, [&](std::string_view tag) {
             return std::ranges::count(of_line, tag) != 0;
           });
  }
  bool IsOnFor(std::string_view line_tags) const {
    return is_on && (is_detailed || line_tags != kDebugTags);
  }
  // Of any log, if the name is empty.
  bool SelectsFrom(std::string_view log) const {
    return std::ranges::any_of(kTagSets, [&](std::string_view set) {
      return set.starts_with(log) && Matches(set) && IsOnFor(set);
    });
  }

  std::vector<std::string> tags;
  bool allows_more = false;
  bool is_on = true;
  bool is_detailed = false;
};

Problem ParseSelection(std::string_view text, Selection& selection) {
  std::pair<std::string, std::string> parts =
      absl::StrSplit(absl::AsciiStrToLower(text), absl::MaxSplits('=', 1));
  const std::string& level = parts.second;
  selection.is_on = level != "off" && level != "error" && level != "warning";
  selection.is_detailed = level == "debug" || level == "trace";
  if (selection.is_on && !selection.is_detailed && !level.empty() &&
      level != "info") {
    return absl::StrCat("Invalid level '", level, "' in log selection.");
  }
  std::string_view tags = parts.first;
  selection.allows_more = absl::ConsumeSuffix(&tags, "*") || tags == "all";
  if (tags == "all") return std::nullopt;
  selection.tags = absl::StrSplit(tags, '+');
  const std::vector<std::string_view> known = HotSpotLogTags();
  for (const std::string& tag : selection.tags) {
    if (std::ranges::count(known, tag) != 0) continue;
    const std::string_view closest = ClosestName(tag, known);
    return absl::StrCat(
        "Invalid tag '", tag, "' in log selection.",
        closest.empty() ? "" : absl::StrCat(" Did you mean '", closest, "'?"));
  }
  return std::nullopt;
}

// A colon in quotes belongs to a file's name.
std::array<std::string, 4> SplitParts(std::string_view text) {
  std::array<std::string, 4> parts;
  size_t part = 0;
  bool is_quoted = false;
  for (const char c : text) {
    if (c == '"') {
      is_quoted = !is_quoted;
    } else if (c == ':' && !is_quoted && part + 1 < parts.size()) {
      ++part;
    } else {
      parts[part] += c;
    }
  }
  return parts;
}

std::string NameOfOutput(std::string_view text) {
  static const std::time_t start = std::time(nullptr);
  if (text.empty()) return "stdout";
  return WithProcessId(absl::StrReplaceAll(
      absl::StripPrefix(text, "file="),
      {{"%t", LocalTime(start, "%F_%H-%M-%S")}, {"%hn", HostName()}}));
}

// Gets every line of the logs that are on, and hands it to the outputs that
// select it.
class Router final : public LogSink {
 public:
  static Router& Instance() {
    static Router& instance = *new Router;
    return instance;
  }

  Problem Configure(std::string_view text) {
    const MutexLock lock(mutex_);
    if (text == "disable") {
      for (Route& route : routes_) route.selections.clear();
      return std::nullopt;
    }
    const auto [what, where, decorators, output_options] = SplitParts(text);
    std::vector<Selection> selections;
    for (const std::string_view each :
         absl::StrSplit(what.empty() ? "all" : what, ',')) {
      Selection& selection = selections.emplace_back();
      if (Problem problem = ParseSelection(each, selection)) return problem;
      if (selection.is_on && !selection.SelectsFrom("")) {
        options().unsupported.push_back(absl::StrCat("-Xlog:", each));
      }
    }
    Route& route = RouteTo(NameOfOutput(where));
    route.selections.insert(route.selections.end(), selections.begin(),
                            selections.end());
    if (Problem problem = route.output.SetDecorators(decorators)) {
      return problem;
    }
    if (Problem problem = route.output.SetOptions(output_options)) {
      return problem;
    }
    return route.output.Open();
  }

  Log LogOf(std::string_view name) {
    const MutexLock lock(mutex_);
    for (const Route& route : routes_) {
      for (const Selection& selection : route.selections) {
        if (selection.SelectsFrom(name)) return Log(this);
      }
    }
    return {};
  }

  bool PrintsOnStandardOutput(std::string_view tags) {
    const MutexLock lock(mutex_);
    return RouteTo("stdout").Takes(tags);
  }

  void Write(const char* tags, const char* text) override {
    const MutexLock lock(mutex_);
    for (Route& route : routes_) {
      if (route.Takes(tags)) route.output.Write(tags, text);
    }
  }

 private:
  struct Route {
    // Of the selections that match, the last counts.
    bool Takes(std::string_view tags) const {
      for (const Selection& selection : std::views::reverse(selections)) {
        if (selection.Matches(tags)) return selection.IsOnFor(tags);
      }
      return false;
    }

    LogOutput output;
    std::vector<Selection> selections = {};
  };

  Route& RouteTo(const std::string& name) TENON_REQUIRES(mutex_) {
    for (Route& route : routes_) {
      if (route.output.name() == name) return route;
    }
    return routes_.emplace_back(Route{LogOutput(name)});
  }

  Mutex mutex_;
  std::list<Route> routes_ TENON_GUARDED_BY(mutex_);
};

}  // namespace

Problem ConfigureLog(std::string_view option) {
  const std::string_view text =
      absl::StripPrefix(absl::StripPrefix(option, "-Xlog"), ":");
  if (text == "async" || text.starts_with("async:")) {
    options().ignored.emplace_back(option);
    return std::nullopt;
  }
  Router& router = Router::Instance();
  if (const Problem problem = router.Configure(text)) {
    return absl::StrCat("Invalid -Xlog option '", option, "': ", *problem);
  }
  logs = {.archives = router.LogOf("cds"),
          .classes = router.LogOf("class"),
          .collections = router.LogOf("gc"),
          .collection_details = router.LogOf("gc,"),
          .redefinitions = router.LogOf("redefine"),
          .safepoints = router.LogOf("safepoint"),
          .trims = router.LogOf("trimnative")};
  return std::nullopt;
}

bool IsLoggedOnStandardOutput(std::string_view tags) {
  return Router::Instance().PrintsOnStandardOutput(tags);
}

}  // namespace tenon::vm
