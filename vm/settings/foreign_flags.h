// HotSpot's flags that this runtime does not have.

#ifndef TENON_VM_SETTINGS_FOREIGN_FLAGS_H_
#define TENON_VM_SETTINGS_FOREIGN_FLAGS_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/flag_table.h"

namespace tenon::vm {

// A setting is what follows "-XX:".
std::string_view NameIn(std::string_view setting);

class ForeignFlags {
 public:
  ForeignFlags();

  // For their names and forms only.
  const FlagTable& table() const { return table_; }

  // Takes a setting of one of them. Returns what is wrong with its form.
  std::optional<std::string> Take(std::string_view setting);

  // Those whose last setting asks for something that will not happen. A switch
  // has its sign.
  const std::vector<std::string>& unmet() const { return unmet_; }

 private:
  bool IsHarmless(std::string_view setting) const;

  FlagTable table_;
  size_t hint_count_ = 0;  // They come first in the table.
  std::vector<std::string> unmet_;
  // Where the table puts the values.
  bool switch_ = false;
  std::string number_;
  std::string text_;
};

}  // namespace tenon::vm

#endif  // TENON_VM_SETTINGS_FOREIGN_FLAGS_H_
