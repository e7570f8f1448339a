#include "vm/management/flag_reports.h"

#include <algorithm>
#include <array>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "vm/compiler/raw_memory.h"
#include "vm/memory/memory.h"
#include "vm/memory/statistics.h"
#include "vm/settings/flags.h"
#include "vm/settings/foreign_flags.h"

namespace tenon::vm::management {
namespace {

using Problem = std::optional<std::string>;

constexpr auto kWriteable = std::to_array<std::string_view>(
    {"G1PeriodicGCInterval", "G1PeriodicGCSystemLoadThreshold",
     "HeapDumpGzipLevel", "HeapDumpOnOutOfMemoryError", "HeapDumpPath",
     "PrintClassHistogram", "PrintConcurrentLocks",
     "ShowCodeDetailsInExceptionMessages"});

constinit std::array<bool, kWriteable.size()> was_changed = {};

struct ReadValue {
  using Value = decltype(FlagReport::value);

  Value operator()(const Bytes* size) const {
    return static_cast<int64_t>(size->count());
  }
  Value operator()(const std::vector<std::string>* list) const {
    return absl::StrJoin(*list, " ");
  }
  Value operator()(const auto* value) const { return *value; }
};

}  // namespace

std::string FlagReport::ValueAsText() const {
  if (const bool* is_on = std::get_if<bool>(&value)) {
    return *is_on ? "true" : "false";
  }
  if (const double* fraction = std::get_if<double>(&value)) {
    return absl::StrCat(*fraction);
  }
  const int64_t* number = std::get_if<int64_t>(&value);
  return number != nullptr ? std::to_string(*number)
                           : *std::get_if<std::string>(&value);
}

std::string FlagReport::AsOption() const {
  if (const bool* is_on = std::get_if<bool>(&value)) {
    return absl::StrCat(*is_on ? "-XX:+" : "-XX:-", name);
  }
  return absl::StrCat("-XX:", name, "=", ValueAsText());
}

std::vector<FlagReport> ReportFlags() {
  using Origin = FlagReport::Origin;
  // Elasticsearch's launcher fails without the first two. No share of the heap
  // is set aside: what eden leaves free follows what survives.
  std::vector<FlagReport> reports = {
      {"G1HeapRegionSize", static_cast<int64_t>(memory::RegionSize().count())},
      {"G1ReservePercent", int64_t{0}},
      {"ObjectAlignmentInBytes", int64_t{8}},
      {"UseCompactObjectHeaders", true},
      {"UseCompressedClassPointers", true}};
  // Libraries want to know what the processor has left of it.
  constexpr std::string_view kVectorFlag = "MaxVectorSize";
  const auto [vector_size, has_fma] = compiler::SupportForVectors();
  reports.push_back(
      {kVectorFlag, static_cast<int64_t>(vector_size.count()),
       WasFlagGiven(kVectorFlag) ? Origin::kCommandLine : Origin::kDefault});
  reports.push_back({"UseAVX", int64_t{vector_size.count() != 0 ? 2 : 0}});
  reports.push_back({"UseFMA", has_fma});
  for (const FlagTable::Flag& flag : AllFlags().flags()) {
    if (flag.name == kVectorFlag) continue;
    const size_t index =
        std::ranges::find(kWriteable, flag.name) - kWriteable.begin();
    const bool is_writeable = index < kWriteable.size();
    reports.push_back({flag.name, std::visit(ReadValue(), flag.target),
                       is_writeable && was_changed[index] ? Origin::kManagement
                       : WasFlagGiven(flag.name)          ? Origin::kCommandLine
                                                          : Origin::kDefault,
                       is_writeable});
  }
  std::ranges::sort(reports, {}, &FlagReport::name);
  return reports;
}

Problem ChangeFlag(Thread& thread, std::string_view name,
                   std::string_view value) {
  const FlagTable::Flag* flag = AllFlags().Find(name);
  if (flag == nullptr) {
    return absl::StrCat("flag ", name,
                        ForeignFlags().table().Find(name) != nullptr
                            ? " is not supported by Tenon"
                            : " does not exist");
  }
  const auto* writeable = std::ranges::find(kWriteable, name);
  if (writeable == kWriteable.end()) {
    return absl::StrCat("flag ", name, " cannot be changed while the VM runs");
  }
  std::string setting = absl::StrCat(name, "=", value);
  if (std::holds_alternative<bool*>(flag->target)) {
    bool is_on = false;
    if (!absl::SimpleAtob(value, &is_on)) {
      return absl::StrCat("flag ", name, " takes true or false");
    }
    setting = absl::StrCat(is_on ? "+" : "-", name);
  }
  const StoppedWorld stopped(thread, "SetFlag");
  if (Problem problem = AllFlags().Set(setting)) return problem;
  was_changed[writeable - kWriteable.begin()] = true;
  memory::PlanPeriodicCollections();
  return std::nullopt;
}

}  // namespace tenon::vm::management
