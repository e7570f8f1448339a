// What the tests of this component share.

#ifndef TENON_CDS_TEST_FOLDER_H_
#define TENON_CDS_TEST_FOLDER_H_

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>

#include "cds/cache.h"
#include "cds/file.h"
#include "gtest/gtest.h"

namespace tenon::cds {

// Gives each test an empty folder, and in it a cache that is not yet made.
class TestFolder : public testing::Test {
 protected:
  ~TestFolder() override { std::filesystem::remove_all(folder_); }

  std::string Path(const std::string& name) const {
    return folder_ + '/' + name;
  }

  static void Put(const std::string& path, std::string_view bytes,
                  uint64_t offset = 0) {
    ASSERT_TRUE(File(path, O_WRONLY | O_CREAT).WriteAt(offset, bytes));
  }

  static std::string Contents(const std::string& path) {
    std::string bytes(FileIdentity::Of(path).size, '\0');
    EXPECT_TRUE(File(path, O_RDONLY).ReadAt(0, bytes.data(), bytes.size()));
    return bytes;
  }

  static std::set<std::string> NamesIn(const std::string& folder) {
    std::set<std::string> names;
    for (const auto& item : std::filesystem::directory_iterator(folder)) {
      names.insert(item.path().filename());
    }
    return names;
  }

  static void SetTime(const std::string& path, time_t seconds) {
    const timespec times[] = {{.tv_sec = seconds}, {.tv_sec = seconds}};
    ASSERT_EQ(utimensat(AT_FDCWD, path.c_str(), times, AT_SYMLINK_NOFOLLOW), 0);
  }

  static void AwaitSettled(const std::string& path) {
    while (!FileIdentity::Of(path).IsSettled()) usleep(1000);
  }

  const std::string folder_ = [] {
    std::string pattern = testing::TempDir() + "cds-XXXXXX";
    return std::string(mkdtemp(pattern.data()));
  }();
  Cache cache_{Path("caches/tenon")};
};

}  // namespace tenon::cds

#endif  // TENON_CDS_TEST_FOLDER_H_
