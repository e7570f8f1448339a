#include "modules/module_entry.h"

namespace tenon::modules {

bool ModuleEntry::Reads(const ModuleEntry& other) const {
  return this == &other || !is_named() || other.is_java_base_ ||
         (!other.is_named() && reads_all_unnamed_) ||
         reads_.Find(&other) != nullptr;
}

bool PackageEntry::IsExportedTo(const ModuleEntry& other) const {
  return module_ == &other || exported_to_all_ || !module_->is_named() ||
         module_->is_open() ||
         (!other.is_named() && exported_to_all_unnamed_) ||
         exported_to_.Find(&other) != nullptr;
}

}  // namespace tenon::modules
