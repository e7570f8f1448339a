#include "cds/archive.h"

#include <sys/resource.h>

#include <array>
#include <atomic>
#include <csignal>
#include <thread>

#include "base/virtual_memory.h"
#include "cds/archive_writer.h"
#include "cds/test_folder.h"

namespace tenon::cds {
namespace {

// An image of three pages and a section that points into it.
class ArchiveTest : public TestFolder {
 protected:
  using Words = std::array<uintptr_t, 1100>;
  static constexpr size_t kFar = 1099;

  ArchiveTest() {
    const uintptr_t base = preferred_.value();
    image_[0] = base + 8 * kFar;
    image_[1] = base;  // Only looks like a pointer.
    image_[kFar] = base + 1;
    heap_[3] = base + 16;
    image_map_[0] = 0b101;  // Word 2 is a null pointer.
    image_map_[kFar / 64] = uint64_t{1} << kFar % 64;
    writer_.AddSection("note", "some text");
    writer_.AddSection("empty", "");
    writer_.AddImage(preferred_, BytesOf(image_), image_map_);
    writer_.AddSection("heap", BytesOf(heap_), heap_map_);
    EXPECT_TRUE(writer_.Write(path_, cache_)) << writer_.error();
  }
  ~ArchiveTest() override { archive_.UnmapImage(); }

  std::string Refusal() {
    return archive_.Open(path_, "build 1", cache_) ? "" : archive_.error();
  }

  void ExpectContentFor(Address image) {
    ASSERT_FALSE(image.is_null()) << archive_.error();
    EXPECT_EQ(archive_.displacement() % Archive::kDisplacementUnit.count(), 0);
    Words expected = image_;
    expected[0] = image.value() + 8 * kFar;
    expected[kFar] = image.value() + 1;
    EXPECT_EQ(*image.As<Words>(), expected);
    const VirtualMemory heap = VirtualMemory::Reserve(MiB(1));
    ASSERT_TRUE(archive_.MapAt("heap", heap.start()));
    expected = {0, 0, 0, image.value() + 16};
    EXPECT_EQ(*heap.start().As<Words>(), expected);
  }

  // Writes again, with room for only a part of the archive.
  void WriteWithoutRoom(sighandler_t when_full) {
    signal(SIGXFSZ, when_full);
    const rlimit room = {10000, 10000};
    setrlimit(RLIMIT_FSIZE, &room);
    const bool written = writer_.Write(path_, cache_);
    std::fputs(writer_.error().c_str(), stderr);
    _exit(written ? 0 : 1);
  }

  // Threads count in the image while the file is emptied and filled again.
  void ExpectToOutlastOverwriting(bool is_copied) {
    Archive archive(Archive::Purpose::kRunning);
    ASSERT_TRUE(archive.Open(path_, "build 1", cache_));
    EXPECT_EQ(archive.is_copied(), is_copied);
    const Address image = archive.MapImage();
    const Address heap = VirtualMemory::Reserve(MiB(1)).Release();
    ASSERT_TRUE(archive.MapAt("heap", heap));
    archive.Keep();
    archive = Archive();
    Words expected = *image.As<Words>();
    std::atomic<bool> done = false;
    std::atomic<uintptr_t> count = 0;
    std::thread counter([&] {
      for (; !done; ++count) ++image.As<std::atomic<uintptr_t>>()[2];
    });
    while (count == 0) std::this_thread::yield();
    const File emptied(open(path_.c_str(), O_WRONLY | O_TRUNC));
    EXPECT_TRUE(emptied.WriteAt(0, std::string(100'000, 'x')));
    done = true;
    counter.join();
    expected[2] = count;
    EXPECT_EQ(*image.As<Words>(), expected);
    EXPECT_EQ(heap.As<uintptr_t>()[3], image.value() + 16);
  }

  void ExpectUntouched(const FileIdentity& before) {
    EXPECT_EQ(FileIdentity::Of(path_), before);
    EXPECT_EQ(Refusal(), "");
    EXPECT_EQ(NamesIn(folder_), (std::set<std::string>{"a.tsa", "caches"}));
  }

  // Deep in a range that is free again, so no other mapping lands there.
  const Address preferred_ = VirtualMemory::Reserve(GiB(32)).start() + GiB(16);
  const std::string path_ = Path("a.tsa");
  Words image_ = {};
  Words heap_ = {};
  std::array<uint64_t, 18> image_map_ = {};
  const std::array<uint64_t, 1> heap_map_ = {0b1000};
  ArchiveWriter writer_{"build 1"};
  Archive archive_;
};

TEST_F(ArchiveTest, ReadsSections) {
  ASSERT_EQ(Refusal(), "");
  EXPECT_EQ(archive_.Read("note"), "some text");
  EXPECT_EQ(archive_.Read("empty"), "");
  EXPECT_EQ(archive_.Read("note", {.offset = 5, .size = 4}), "text");
  EXPECT_EQ(archive_.Read("note", {.offset = 6, .size = 4}), std::nullopt);
  EXPECT_EQ(archive_.SizeOf("heap"), Bytes(sizeof heap_));
  EXPECT_EQ(archive_.Read("other"), std::nullopt);
  EXPECT_EQ(archive_.error(), "has no section other");
  EXPECT_FALSE(archive_.MapAt("heap", preferred_));
  EXPECT_EQ(archive_.error(), "needs its image mapped first");
}

TEST_F(ArchiveTest, MapsPrivatelyAtThePreferredAddress) {
  const std::string before = Contents(path_);
  ASSERT_EQ(Refusal(), "");
  ASSERT_EQ(archive_.MapImage(), preferred_);
  ExpectContentFor(preferred_);
  *preferred_.As<int>() = 7;
  EXPECT_EQ(Contents(path_), before);
}

TEST_F(ArchiveTest, RelocatesWhenTheAddressIsTaken) {
  Archive first;
  ASSERT_TRUE(first.Open(path_, std::nullopt, cache_));
  ASSERT_EQ(first.MapImage(), preferred_);
  *preferred_.As<int>() = 7;
  ASSERT_EQ(Refusal(), "");
  ExpectContentFor(archive_.MapImage());
  EXPECT_NE(archive_.displacement(), 0);
  EXPECT_EQ(*preferred_.As<int>(), 7);
  first.UnmapImage();
}

TEST_F(ArchiveTest, RelocatesOnRequest) {
  ASSERT_EQ(Refusal(), "");
  ExpectContentFor(archive_.MapImage(Archive::Placement::kElsewhere));
  EXPECT_NE(archive_.displacement(), 0);
}

TEST_F(ArchiveTest, OutlastsOverwritingByALease) {
  ExpectToOutlastOverwriting(/*is_copied=*/false);
}

TEST_F(ArchiveTest, OutlastsOverwritingWithNoLease) {
  const File prevents_leases(path_, O_WRONLY);
  ExpectToOutlastOverwriting(/*is_copied=*/true);
}

TEST_F(ArchiveTest, RefusesWhatIsNotItsArchive) {
  EXPECT_FALSE(archive_.Open(path_, "build 2", cache_));
  EXPECT_TRUE(archive_.error().starts_with("was made by another build"));
  EXPECT_EQ(archive_.file_identity(), FileIdentity::Of(path_));
  EXPECT_TRUE(archive_.MapImage().is_null());
  Put(path_, BytesOf(uint32_t{99}), offsetof(Header, version));
  EXPECT_EQ(Refusal(), "has format 99, not 2");
  Put(path_, "PK");
  EXPECT_EQ(Refusal(), "is not a Tenon archive");
  unlink(path_.c_str());
  EXPECT_EQ(Refusal(), "does not exist");
  EXPECT_EQ(archive_.file_identity(), FileIdentity());
  mkfifo(path_.c_str(), 0600);
  EXPECT_EQ(Refusal(), "is not a regular file");
}

TEST_F(ArchiveTest, RefusesEveryOtherLength) {
  const auto size = static_cast<off_t>(FileIdentity::Of(path_).size);
  ASSERT_EQ(truncate(path_.c_str(), size + 1), 0);
  EXPECT_TRUE(Refusal().starts_with("is corrupted"));
  for (const off_t length :
       std::array<off_t, 6>{size - 1, 8192, 4096, 100, 3, 0}) {
    ASSERT_EQ(truncate(path_.c_str(), length), 0);
    EXPECT_EQ(Refusal(), "is truncated") << length;
  }
}

// Changes follow each other, and checks that pass, within one tick of the
// file's times.
TEST_F(ArchiveTest, NoticesAChangeAnywhere) {
  const std::string good = Contents(path_);
  for (size_t i = 0; i < good.size();
       i += i < 300 || i > good.size() - 99 ? 1 : 37) {
    Put(path_, BytesOf(static_cast<char>(good[i] ^ 1 << i % 8)), i);
    SetTime(path_, 1);
    ASSERT_NE(Refusal(), "") << i;
    Put(path_, good.substr(i, 1), i);
    SetTime(path_, 1);
    ASSERT_EQ(Refusal(), "") << i;
  }
}

TEST_F(ArchiveTest, ChecksOncePerIdentity) {
  EXPECT_TRUE(cache_.IsStamped(FileIdentity::Of(path_)));
  SetTime(path_, 1);
  AwaitSettled(path_);
  EXPECT_FALSE(cache_.IsStamped(FileIdentity::Of(path_)));
  EXPECT_EQ(Refusal(), "");
  EXPECT_TRUE(cache_.IsStamped(FileIdentity::Of(path_)));

  Put(path_, "S", kPageSize.count());
  SetTime(path_, 1);
  EXPECT_EQ(Refusal(), "is corrupted: its checksum is wrong");
  cache_.Stamp(FileIdentity::Of(path_));
  EXPECT_EQ(Refusal(), "");
  EXPECT_FALSE(archive_.Open(path_, "build 1", Cache()));
}

TEST_F(ArchiveTest, RefusesWhatOthersCouldWrite) {
  for (const mode_t mode : {0664, 0646}) {
    chmod(path_.c_str(), mode);
    EXPECT_EQ(Refusal(), "is writable by other users");
  }
  const mode_t mask = umask(0);
  EXPECT_TRUE(writer_.Write(path_, cache_));
  umask(mask);
  EXPECT_EQ(Refusal(), "");
  if (chown(path_.c_str(), geteuid() + 1, getegid()) != 0) {
    GTEST_SKIP() << "only root can give a file away";
  }
  EXPECT_EQ(Refusal(), "is owned by another user");
}

TEST_F(ArchiveTest, AFullDiskLeavesTheOldArchive) {
  const FileIdentity before = FileIdentity::Of(path_);
  EXPECT_EXIT(WriteWithoutRoom(SIG_IGN), testing::ExitedWithCode(1),
              "cannot write .*a.tsa: File too large");
  ExpectUntouched(before);
}

TEST_F(ArchiveTest, AKillInMidWriteLeavesTheOldArchive) {
  const FileIdentity before = FileIdentity::Of(path_);
  EXPECT_EXIT(WriteWithoutRoom([](int) { raise(SIGKILL); }),
              testing::KilledBySignal(SIGKILL), "");
  if (!File(folder_, O_TMPFILE | O_WRONLY)) {
    GTEST_SKIP() << "this file system has no unnamed files";
  }
  ExpectUntouched(before);
}

TEST_F(ArchiveTest, SaysWhyItCannotWrite) {
  EXPECT_FALSE(writer_.Write(Path("absent/a.tsa"), cache_));
  EXPECT_TRUE(writer_.error().ends_with("No such file or directory"));
  mkfifo(Path("pipe").c_str(), 0600);
  EXPECT_FALSE(writer_.Write(Path("pipe"), cache_));
  EXPECT_TRUE(writer_.error().ends_with("not a regular file"));
  EXPECT_FALSE(ArchiveWriter(std::string(5000, 'x')).Write(path_, cache_));
}

}  // namespace
}  // namespace tenon::cds
