#include "base/flag_table.h"
#include "vm/archiver/archiver.h"

namespace tenon::vm::archive {

Options& archive_options() {
  static auto* options = new Options;
  return *options;
}

void AddFlags(FlagTable& flags) {
  Options& options = archive_options();
  flags.Add("SharedArchiveFile", &options.file,
            "The archive to start from, or for -Xshare:dump to write.");
  flags.Add("ArchiveClassesAtExit", &options.file_at_exit,
            "Writes this program's archive there, before the process ends.");
  flags.Add("AutoCreateSharedArchive", &options.use_cache,
            "Keeps an archive for each program in the user's cache, or if it "
            "is given with SharedArchiveFile, there.");
  flags.Add("ArchiveCacheLimit", &options.cache_limit,
            "The size above which the cache evicts archives.");
  flags.Add("ArchiveProfileAtExit", &options.profile_at_exit,
            "Writes down there what this run used.");
  flags.Add("ArchiveProfile", &options.profile,
            "What -Xshare:dump is to archive; by default, the base profile.");
  flags.Add("ArchiveIsClaimed", &options.has_claim,
            "How the VM tells its dumper that it writes for the cache.");
  flags.Add("DumpLoadedClassList", &options.list_at_exit,
            "Writes there the names of the classes that could be archived.");
  flags.Add("SharedClassListFile", &options.class_list,
            "Names more classes for -Xshare:dump to archive.");
  flags.Add("ExtraSharedClassListFile", &options.extra_class_list, "Likewise.");
  flags.Add("AOTMode", &options.aot.mode,
            "record a profile, create an archive from it, or as -Xshare.");
  flags.Add("AOTConfiguration", &options.aot.configuration, "That profile.");
  flags.Add("AOTCache", &options.aot.cache,
            "The archive to start from, or for AOTMode=create to write.");
  flags.Add("AOTCacheOutput", &options.aot.output, "As ArchiveClassesAtExit.");
  flags.Add("ArchiveBootedHeap", &options.with_heap,
            "If off, archives hold classes alone, and the JDK boots on them.");
  flags.Add("RelocateArchive", &options.relocate,
            "Maps the archive away from its preferred address, for testing.");
}

}  // namespace tenon::vm::archive
