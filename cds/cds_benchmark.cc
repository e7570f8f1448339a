// Checking and mapping an archive of 16 MB, in which every fourth word is a
// pointer.

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "base/check.h"
#include "base/virtual_memory.h"
#include "benchmark/benchmark.h"
#include "cds/archive.h"
#include "cds/archive_writer.h"
#include "cds/fingerprint.h"

namespace tenon::cds {
namespace {

constexpr Bytes kSize = MiB(16);

void Checksum(benchmark::State& state) {
  const std::string bytes(kSize.count(), 'x');
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(Fingerprint::Of(bytes));
  }
  state.SetBytesProcessed(state.iterations() *
                          static_cast<int64_t>(bytes.size()));
}
BENCHMARK(Checksum);

Archive OpenNewArchive() {
  // Deep in a range that is free again, so no other mapping lands there.
  const Address preferred = VirtualMemory::Reserve(GiB(32)).start() + GiB(16);
  const std::vector<uintptr_t> words(kSize / Bytes(sizeof(uintptr_t)),
                                     preferred.value());
  const std::vector<uint64_t> pointers(words.size() / 64, 0x1111111111111111);
  ArchiveWriter writer("benchmark");
  writer.AddImage(preferred,
                  {reinterpret_cast<const char*>(words.data()), kSize.count()},
                  pointers);

  std::string path = "/tmp/cds-benchmark-XXXXXX";
  close(mkstemp(path.data()));
  Archive archive;
  TENON_CHECK(writer.Write(path, Cache()) &&
              archive.Open(path, "benchmark", Cache()));
  unlink(path.c_str());
  return archive;
}

void Map(benchmark::State& state, Archive::Placement placement) {
  Archive archive = OpenNewArchive();
  for ([[maybe_unused]] auto iteration : state) {
    const Address image = archive.MapImage(placement);
    TENON_CHECK(!image.is_null() && *image.As<uintptr_t>() == image.value());
    archive.UnmapImage();
  }
}
BENCHMARK_CAPTURE(Map, in_place, Archive::Placement::kPreferred);
BENCHMARK_CAPTURE(Map, relocated, Archive::Placement::kElsewhere);

}  // namespace
}  // namespace tenon::cds
