#include "base/cgroup.h"

#include <filesystem>
#include <fstream>
#include <string>

#include "gtest/gtest.h"

namespace tenon {
namespace {

class Cgroup : public testing::Test {
 protected:
  ~Cgroup() override { std::filesystem::remove_all(root_); }

  void Join(const char* groups) const { Write("/proc/self/cgroup", groups); }
  void Set(const std::string& file, const char* text) const {
    Write("/sys/fs/cgroup/" + file, text);
  }
  void Write(const std::string& file, const char* text) const {
    const std::filesystem::path path = root_ + file;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }

  const std::string root_ = testing::TempDir() + "/cgroup_root";
};

TEST_F(Cgroup, WithoutFilesOrNumbersThereIsNoLimit) {
  EXPECT_EQ(CgroupMemoryLimit(root_), std::nullopt);
  Join("0::/\n");
  Set("memory.max", "max\n");
  Set("cpu.max", "max 100000\n");
  EXPECT_EQ(CgroupMemoryLimit(root_), std::nullopt);
  EXPECT_EQ(CgroupProcessorLimit(root_), std::nullopt);
}

TEST_F(Cgroup, Version2InAContainer) {
  Join("0::/\n");
  Set("memory.max", "536870912\n");
  Set("cpu.max", "150000 100000\n");
  EXPECT_EQ(CgroupMemoryLimit(root_), MiB(512));
  EXPECT_EQ(CgroupProcessorLimit(root_), 2);
}

TEST_F(Cgroup, TheTightestOfAServiceAndItsAncestorsCounts) {
  Join("0::/system.slice/a:b c.service\n");
  Set("system.slice/memory.max", "1073741824\n");
  Set("system.slice/a:b c.service/memory.max", "2147483648\n");
  Set("system.slice/cpu.max", "800000 100000\n");
  Set("system.slice/a:b c.service/cpu.max", "300000 100000\n");
  EXPECT_EQ(CgroupMemoryLimit(root_), GiB(1));
  EXPECT_EQ(CgroupProcessorLimit(root_), 3);
}

TEST_F(Cgroup, Version1BesideVersion2) {
  Join("0::/other\n5:cpuset:/other\n4:memory:/job\n2:cpuacct,cpu:/job\n");
  Set("memory/memory.limit_in_bytes", "9223372036854771712\n");
  Set("memory/job/memory.limit_in_bytes", "268435456\n");
  Set("cpu/cpu.cfs_quota_us", "-1\n");
  Set("cpu/job/cpu.cfs_quota_us", "50000\n");
  Set("cpu/job/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(CgroupMemoryLimit(root_), MiB(256));
  EXPECT_EQ(CgroupProcessorLimit(root_), 1);
}

TEST_F(Cgroup, Version1InAContainerThatSeesTheHostsPath) {
  Join("4:memory:/docker/0123\n");
  Set("memory/memory.limit_in_bytes", "268435456\n");
  EXPECT_EQ(CgroupMemoryLimit(root_), MiB(256));
}

TEST_F(Cgroup, Version1WithALimitOnAGroupThatIsOutOfSight) {
  Join("4:memory:/\n");
  Set("memory/memory.limit_in_bytes", "9223372036854771712\n");
  Set("memory/memory.stat",
      "cache 4096\nhierarchical_memory_limit 134217728\n"
      "hierarchical_memsw_limit 1\n");
  EXPECT_EQ(CgroupMemoryLimit(root_), MiB(128));
}

TEST_F(Cgroup, AGroupInsideTheOneThatIsMounted) {
  Join("0::/docker/01/a b\n");
  Write("/proc/self/mountinfo",
        "30 20 0:26 /docker/01 /sys/fs/cgroup ro shared:4 - cgroup2 none rw\n"
        "31 20 0:26 /docker/0 /elsewhere ro - cgroup2 none rw\n");
  Set("memory.max", "536870912\n");
  Set("a b/memory.max", "268435456\n");
  EXPECT_EQ(CgroupMemoryLimit(root_), MiB(256));
}

TEST_F(Cgroup, MountedInAnUnusualPlace) {
  Join("3:cpuset:/\n2:cpu,cpuacct:/job\n");
  Write("/proc/self/mountinfo",
        "30 20 0:26 / /my\\040groups/cpu rw - cgroup cgroup rw,cpuacct,cpu\n"
        "31 20 0:27 / /my\\040groups/set rw - cgroup cgroup rw,cpuset\n");
  Write("/my groups/cpu/job/cpu.cfs_quota_us", "300000\n");
  Write("/my groups/cpu/job/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(CgroupProcessorLimit(root_), 3);
}

}  // namespace
}  // namespace tenon
