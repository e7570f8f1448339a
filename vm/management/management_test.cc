#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "vm/management/attach.h"
#include "vm/management/commands.h"
#include "vm/management/counter_file.h"
#include "vm/management/heap_dump.h"
#include "vm/management/hprof_writer.h"
#include "vm/objects/objects.h"
#include "vm/testing/test_vm.h"

namespace tenon::vm::management {
namespace {

using Tag = HprofWriter::Tag;

struct Record {
  Tag tag;
  std::string body;
};

// The file may be compressed. There are none unless their lengths add up.
std::vector<Record> ReadRecords(const std::string& path) {
  std::string bytes;
  gzFile file = gzopen(path.c_str(), "r");
  char buffer[1 << 16];
  for (int size; (size = gzread(file, buffer, sizeof(buffer))) > 0;) {
    bytes.append(buffer, size);
  }
  gzclose(file);
  constexpr std::string_view kStart("JAVA PROFILE 1.0.2\0\0\0\0\x08", 23);
  if (!bytes.starts_with(kStart)) return {};
  std::vector<Record> records;
  size_t at = kStart.size() + sizeof(int64_t);
  while (at + 9 <= bytes.size()) {
    size_t length = 0;
    for (const uint8_t byte : bytes.substr(at + 5, 4)) {
      length = length << 8 | byte;
    }
    records.push_back(
        {static_cast<Tag>(bytes[at]), bytes.substr(at + 9, length)});
    at += 9 + length;
  }
  if (at != bytes.size()) records.clear();
  return records;
}

class Management : public testing::Test {
 protected:
  Management() { path_ = std::string(mkdtemp(path_.data())) + "/dump"; }

  // Its output, and then what it throws.
  std::string Run(const std::string& text,
                  Caller caller = Caller::kAttachedTool) {
    const std::string output = RunCommandLines(thread_, caller, text);
    return output + TakeThrown();
  }
  // Why it is refused.
  std::string Refusal(const std::string& text,
                      Caller caller = Caller::kAttachedTool) {
    constexpr std::string_view kRefused = "IllegalArgumentException: ";
    const std::string outcome = Run(text, caller);
    return outcome.starts_with(kRefused) ? outcome.substr(kRefused.size()) : "";
  }

  Thread& thread_ = MainThread();
  std::string path_ = testing::TempDir() + "/XXXXXX";
};

TEST_F(Management, NoEntryStraddlesTwoSegmentsHoweverLargeItIs) {
  constexpr size_t kElements = 400'000;
  std::FILE* file = std::fopen(path_.c_str(), "w");
  HprofWriter writer(file, 0);
  const auto add_array = [&](char name, size_t size) {
    writer.Entry().U1(name);
    writer.Elements(kElements, size, [](size_t i) { return i; });
  };
  add_array('a', 1);
  add_array('b', 8);  // Over the size of the buffer.
  for (const char name : {'c', 'd', 'e'}) add_array(name, 2);
  writer.Finish();
  std::fclose(file);

  const std::vector<Record> records = ReadRecords(path_);
  ASSERT_EQ(records.size(), 4);
  EXPECT_EQ(records[0].body.size(), 2 + 9 * kElements);
  EXPECT_TRUE(records[0].body.ends_with({"\0\0\0\0\0\x06\x1a\x7f", 8}));
  EXPECT_EQ(records[1].body.size(), 2 + 4 * kElements);
  EXPECT_EQ(records[2].body.front(), 'e');
  EXPECT_EQ(records[3].tag, Tag::kHeapEnd);
}

TEST_F(Management, ADumpHoldsWhatIsReachableAndReplacesAFileOnlyIfAsked) {
  const auto new_array = [&](int64_t element) {
    const Ref array = NewArray(thread_, BasicType::kLong, 1);
    array.Elements<int64_t>()[0] = element;
    return array;
  };
  const Local kept(thread_, new_array(0x4b45'5054'2d2d'2d31));  // "KEPT---1"
  new_array(0x4c4f'5354'2d2d'2d32);                             // "LOST---2"
  std::string summary;
  ASSERT_FALSE(DumpHeap(thread_, path_, false, summary));
  EXPECT_TRUE(DumpHeap(thread_, path_, false, summary));
  ASSERT_FALSE(DumpHeap(thread_, path_, true, summary, /*gzip_level=*/1));
  std::string heap;
  for (const Record& record : ReadRecords(path_)) {
    if (record.tag == Tag::kHeapSegment) heap += record.body;
  }
  EXPECT_NE(heap.find("KEPT---1"), std::string::npos);
  EXPECT_EQ(heap.find("LOST---2"), std::string::npos);
}

TEST(Attach, AdmitsRootAndWhoeverHasBothTheUserAndTheGroup) {
  constexpr Identity kOwn = {.user = 1000, .group = 100};
  EXPECT_TRUE(IsAdmitted(kOwn, kOwn));
  EXPECT_TRUE(IsAdmitted({.user = 0, .group = 7}, kOwn));
  EXPECT_FALSE(IsAdmitted({.user = 1000, .group = 0}, kOwn));
  EXPECT_FALSE(IsAdmitted({.user = 1001, .group = 100}, kOwn));
  EXPECT_FALSE(IsAdmitted(kOwn, {.user = 0, .group = 100}));
}

TEST_F(Management, ACounterFileIsMadeOnlyInAFolderThatNobodyElseCanChange) {
  const std::string link = path_ + ".link";
  const std::string file = path_ + "/" + std::to_string(getpid());
  ASSERT_EQ(mkdir(path_.c_str(), 0755), 0);
  ASSERT_EQ(symlink(path_.c_str(), link.c_str()), 0);
  EXPECT_TRUE(CreateCounterFile(link, "new").empty());
  for (const mode_t mode : {0775, 0757}) {
    chmod(path_.c_str(), mode);
    EXPECT_TRUE(CreateCounterFile(path_, "new").empty());
  }
  chmod(path_.c_str(), 0755);
  // It follows no link that has the file's name.
  const std::string target = path_ + ".target";
  ASSERT_EQ(symlink(target.c_str(), file.c_str()), 0);
  EXPECT_TRUE(CreateCounterFile(path_, "new").empty());
  EXPECT_NE(access(target.c_str(), F_OK), 0);
  unlink(file.c_str());

  const std::span<char> mapping = CreateCounterFile(path_, "new");
  ASSERT_EQ(mapping.size(), 3);
  // As for a process of the same number in another container.
  EXPECT_TRUE(CreateCounterFile(path_, "other").empty());
  munmap(mapping.data(), mapping.size());
  // And as if that had been killed.
  EXPECT_EQ(CreateCounterFile(path_, "other").size(), 5);
}

TEST_F(Management, ArgumentsAreCheckedAgainstTheCommandsParameters) {
  EXPECT_EQ(Refusal("VM.flags -al"), "Unknown argument '-al' of VM.flags");
  EXPECT_EQ(Refusal("help a b"), "Unknown argument 'b' of help");
  EXPECT_EQ(Refusal("VM.flags -all=yes"), "-all takes true or false");
  EXPECT_EQ(Refusal("VM.set_flag A"), "The argument 'value' is mandatory.");
  EXPECT_EQ(Refusal("GC.heap_dump -gz=10 " + path_),
            "-gz takes a level from 1 to 9");
  EXPECT_EQ(Refusal("help 'a"), "Unmatched quote in help 'a");
  EXPECT_EQ(Run("VM.flags -all=false"), Run("VM.flags"));
  EXPECT_EQ(Run("help command=GC.run"), Run("help GC.run"));
}

TEST_F(Management, TheBeanIsOfferedNoCommandThatWritesFiles) {
  for (const std::string name : {"GC.heap_dump", "Thread.dump_to_file"}) {
    EXPECT_TRUE(Refusal(name, Caller::kBean).starts_with("Unknown diagnostic"));
    EXPECT_TRUE(Refusal(name).ends_with("is mandatory."));
  }
}

TEST_F(Management, LinesRunInTurnUntilOneFails) {
  const std::string version = Run("VM.version");
  EXPECT_EQ(Run(" # it's a note\n\nVM.version\r\nVM.version"),
            version + version);
  EXPECT_EQ(Run("VM.version\nhelp a b\nVM.version"), version + Run("help a b"));
}

TEST_F(Management, OnlyAWriteableFlagChangesAndIsThenListedAsSet) {
  EXPECT_EQ(Run("VM.set_flag PrintConcurrentLocks 1\n"
                "VM.set_flag HeapDumpPath 'a b=c'"),
            "");
  EXPECT_TRUE(quit_flags.synchronizers);
  EXPECT_EQ(Run("VM.flags"),
            "-XX:HeapDumpPath=a b=c -XX:MaxHeapSize=268435456 "
            "-XX:+PrintConcurrentLocks \n");
  EXPECT_EQ(Refusal("VM.set_flag PrintConcurrentLocks 2"),
            "flag PrintConcurrentLocks takes true or false");
  EXPECT_EQ(Refusal("VM.set_flag MaxHeapSize 1g"),
            "flag MaxHeapSize cannot be changed while the VM runs");
  EXPECT_EQ(Refusal("VM.set_flag CITime 1"),
            "flag CITime is not supported by Tenon");
  EXPECT_EQ(Refusal("VM.set_flag Nothing 1"), "flag Nothing does not exist");
}

}  // namespace
}  // namespace tenon::vm::management
