#include "classfile/boot_class_path.h"

#include <sys/stat.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "classfile/jar_file.h"
#include "classfile/testing/jdk.h"
#include "gtest/gtest.h"

namespace tenon::classfile {
namespace {

std::string_view Text(std::span<const uint8_t> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

void Write(const std::string& path, std::string_view contents) {
  std::FILE* file = std::fopen(path.c_str(), "wb");
  ASSERT_NE(file, nullptr);
  std::fwrite(contents.data(), 1, contents.size(), file);
  std::fclose(file);
}

class BootClassPathTest : public testing::Test {
 protected:
  void SetUp() override {
    std::string error;
    ASSERT_TRUE(path_.OpenImage(JdkHome(), error)) << error;
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
  }

  BootClassPath path_;
  Arena arena_;
  std::string folder_ = testing::TempDir() + "/classesXXXXXX";
  const std::string jar_ = JdkHome() + "/lib/jrt-fs.jar";
};

TEST_F(BootClassPathTest, FindsClassesAndPackagesInTheImage) {
  const FoundClass found =
      path_.FindInModule("java.sql", "java/sql/Date", arena_);
  EXPECT_TRUE(found.from_image);
  EXPECT_TRUE(Text(found.bytes).starts_with("\xca\xfe\xba\xbe"));
  EXPECT_FALSE(path_.FindInModule("java.base", "java/sql/Date", arena_));
  EXPECT_EQ(path_.ModuleOfPackage("java/util"), "java.base");
  EXPECT_EQ(path_.ModuleOfPackage("java/util/logging"), "java.logging");
  EXPECT_EQ(path_.ModuleOfPackage("java"), "");
  for (int i = 0; i < 1000; ++i) {
    EXPECT_FALSE(path_.FindInModule(
        "java.base", "java/lang/No" + std::to_string(i), arena_));
  }
}

TEST_F(BootClassPathTest, PatchesComeFirstAndAppendedEntriesApart) {
  Write(folder_ + "/Loose.class", "loose");
  path_.PatchModule("java.base", "/absent::" + jar_);
  path_.Append(folder_);
  const FoundClass patched = path_.FindInModule(
      "java.base", "jdk/internal/jimage/ImageReader", arena_);
  EXPECT_EQ(patched.source, jar_);
  EXPECT_TRUE(Text(patched.bytes).starts_with("\xca\xfe\xba\xbe"));
  EXPECT_EQ(Text(path_.FindAppended("Loose", arena_).bytes), "loose");
  EXPECT_FALSE(path_.FindAppended("./Loose", arena_));
  EXPECT_FALSE(path_.FindInModule("java.base", "Loose", arena_));
}

TEST_F(BootClassPathTest, ReadsAJarAfterAScriptButNotACutOne) {
  const VirtualMemory file = VirtualMemory::MapFile(jar_.c_str());
  const std::string bytes(file.start().As<const char>(), file.size().count());
  Write(folder_ + "/script.jar", "#!/bin/sh\n" + bytes);
  Write(folder_ + "/cut.jar", bytes.substr(0, bytes.size() - 30));
  JarFile script;
  ASSERT_TRUE(script.Open(folder_ + "/script.jar"));
  const auto manifest = script.Read("META-INF/MANIFEST.MF", arena_);
  EXPECT_TRUE(manifest && Text(*manifest).starts_with("Manifest-Version"));
  EXPECT_FALSE(JarFile().Open(folder_ + "/cut.jar"));
}

TEST_F(BootClassPathTest, SaysWhatIsWrongWithAnImage) {
  std::string error;
  EXPECT_FALSE(path_.OpenImage(folder_, error));
  EXPECT_TRUE(error.ends_with("/lib/modules: No such file or directory"))
      << error;
  mkdir((folder_ + "/lib").c_str(), S_IRWXU);
  Write(folder_ + "/lib/modules", std::string(100, 'x'));
  EXPECT_FALSE(path_.OpenImage(folder_, error));
  EXPECT_TRUE(error.ends_with("not a jimage file of version 1.0")) << error;
}

}  // namespace
}  // namespace tenon::classfile
