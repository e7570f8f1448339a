#include "modules/access.h"

#include <algorithm>
#include <cstdio>
#include <string>

namespace tenon::modules {
namespace {

std::string DescribeModule(const AccessParty& party) {
  const ModuleEntry& module = party.package.module();
  if (module.is_named()) return "module " + std::string(module.name()->view());
  char text[32];
  std::snprintf(text, sizeof text, "unnamed module @0x%x",
                party.module_identity_hash);
  return text;
}

std::string DescribeClass(const AccessParty& party) {
  return "class " + std::string(party.class_name) + " (in " +
         DescribeModule(party) + ")";
}

}  // namespace

std::string ExplainRefusal(const AccessParty& from, const AccessParty& to) {
  const std::string refusal =
      DescribeClass(from) + " cannot access " + DescribeClass(to) + " because ";
  if (!from.package.module().Reads(to.package.module())) {
    return refusal + DescribeModule(from) + " does not read " +
           DescribeModule(to);
  }
  std::string package(to.package.name()->view());
  std::ranges::replace(package, '/', '.');
  return refusal + DescribeModule(to) + " does not export " + package + " to " +
         DescribeModule(from);
}

}  // namespace tenon::modules
