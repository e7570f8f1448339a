// The section "listing", in which the VM describes an archive's content: a line
// for each record, of fields parted by tabs. In a field, a backslash escapes a
// backslash, and stands before `t` and `n` for a tab and a newline.
//
//   info KEY VALUE      class NAME LOADER STATE     module NAME LOADER
//   reads FROM TO       package NAME MODULE

#ifndef TENON_TOOLS_CDS_LISTING_H_
#define TENON_TOOLS_CDS_LISTING_H_

#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.h"

namespace tenon::cds {

class Listing {
 public:
  // The fields after the kind; there is at least one.
  using Record = std::vector<std::string>;
  using NameFilter = FunctionRef<bool(const std::string&)>;

  explicit Listing(std::string_view text);

  std::vector<Record> Records(std::string_view kind) const;
  // The accepted records of `kind`, a line for each, sorted by name.
  std::string Table(std::string_view kind, NameFilter accepts) const;
  // The accepted modules and which of them reads which, for Graphviz.
  std::string ModuleGraph(NameFilter accepts) const;

 private:
  std::vector<Record> lines_;
};

// With backslashes and control characters escaped: a name may hold anything,
// and must neither break a line nor command a terminal.
std::string Printable(std::string_view text);

}  // namespace tenon::cds

#endif  // TENON_TOOLS_CDS_LISTING_H_
