#include "cds/cache.h"

#include "cds/claim.h"
#include "cds/fingerprint.h"
#include "cds/test_folder.h"

namespace tenon::cds {
namespace {

TEST(Fingerprint, IsWhatXxh128sumPrints) {
  EXPECT_EQ(Fingerprint::Of("").ToHex(), "99aa06d3014798d86001c324468d497f");
  EXPECT_EQ(Fingerprint::Of(std::string(5000, 'x')).ToHex(),
            "c40b706e6ba9af508d8567cbc9ee3d90");
}

TEST(Fingerprint, IgnoresHowContentIsCut) {
  std::string bytes;
  while (bytes.size() < 500) bytes += std::to_string(bytes.size());
  for (size_t step = 1; step < 200; ++step) {
    Fingerprinter pieces;
    for (size_t i = 0; i < bytes.size(); i += step) {
      pieces.Add(bytes.substr(i, step));
      pieces.Add("");
    }
    EXPECT_EQ(pieces.Finish(), Fingerprint::Of(bytes)) << step;
  }
}

TEST(Fingerprint, ConvertsToAndFromHex) {
  const Fingerprint value = {.low = 0xab, .high = 0xf000000000000001};
  EXPECT_EQ(value.ToHex(), "f00000000000000100000000000000ab");
  EXPECT_EQ(Fingerprint::FromHex(value.ToHex()), value);
  EXPECT_EQ(Fingerprint::FromHex("ab"), std::nullopt);
  EXPECT_EQ(Fingerprint::FromHex(std::string(32, 'g')), std::nullopt);
}

class CacheTest : public TestFolder {
 protected:
  std::string AddEntry(const std::string& key) {
    EXPECT_TRUE(cache_.Create());
    std::string path = cache_.PathFor(key);
    Put(path, std::string(1000, 'x'));
    return path;
  }

  std::string Refusal(const std::string& key) {
    const char* refusal = Claim().Take(cache_, cache_.PathFor(key), {});
    return refusal == nullptr ? "" : refusal;
  }
};

TEST_F(CacheTest, FollowsTheEnvironment) {
  setenv("HOME", folder_.c_str(), 1);
  setenv("XDG_CACHE_HOME", Path("x").c_str(), 1);
  EXPECT_EQ(Cache::ForUser().folder(), Path("x/tenon"));
  for (const char* ignored : {"", "relative"}) {
    setenv("XDG_CACHE_HOME", ignored, 1);
    EXPECT_EQ(Cache::ForUser().folder(), Path(".cache/tenon"));
  }
  unsetenv("HOME");
  EXPECT_FALSE(Cache::ForUser());
  EXPECT_EQ(Cache::ForUser().PathFor("key"), "");
  EXPECT_TRUE(NamesIn(folder_).empty());
}

TEST_F(CacheTest, IsPrivate) {
  ASSERT_TRUE(cache_.Create());
  EXPECT_EQ(std::filesystem::status(cache_.folder()).permissions(),
            std::filesystem::perms::owner_all);
  chmod(cache_.folder().c_str(), 0770);
  EXPECT_STREQ(Cache(cache_.folder()).problem(),
               "its folder is writable by other users");
  EXPECT_FALSE(cache_.Create());
}

TEST_F(CacheTest, IsHarmlessWhereItCannotBeWritten) {
  const std::string content(100'000, 'j');
  Put(Path("jar"), content);
  AwaitSettled(Path("jar"));
  // Not even root can make a folder in /proc.
  for (const Cache& cache :
       {Cache("/proc/tenon"), Cache(Path("jar/tenon")), Cache()}) {
    EXPECT_EQ(cache.FingerprintOf(Path("jar")), Fingerprint::Of(content));
    cache.Stamp({});
    EXPECT_FALSE(cache.IsStamped({}));
    EXPECT_NE(Claim().Take(cache, cache.PathFor("key"), {}), nullptr);
    EXPECT_TRUE(cache.Entries().empty());
    EXPECT_EQ(AwaitWriters(cache).written, 0);
    EXPECT_TRUE(cache.Clear());
  }
}

TEST_F(CacheTest, KnowsAFileByItsContent) {
  std::string content(200'000, 'j');
  const std::string jar = Path("jar");
  for (size_t i = 0; i < 40; ++i) {
    content[i * 5000] = 'k';
    Put(jar, content);
    SetTime(jar, 1);
    if (i % 10 == 0) AwaitSettled(jar);
    EXPECT_EQ(cache_.FingerprintOf(jar), Fingerprint::Of(content));
    EXPECT_EQ(cache_.FingerprintOf(jar), Fingerprint::Of(content));
  }
  EXPECT_GE(NamesIn(cache_.folder() + "/notes").size(), 4);
  EXPECT_EQ(cache_.FingerprintOf(folder_), std::nullopt);
  EXPECT_EQ(cache_.FingerprintOf(Path("absent")), std::nullopt);
}

TEST_F(CacheTest, EvictsTheLeastRecentlyUsed) {
  std::vector<std::string> paths;
  for (int i = 0; i < 4; ++i) {
    paths.push_back(AddEntry(std::to_string(i)));
    SetTime(paths.back(), 1000 + i);
  }
  cache_.Stamp(FileIdentity::Of(paths[0]));
  const std::string notes = cache_.folder() + "/notes/";
  SetTime(notes + *NamesIn(notes).begin(), 1);
  EXPECT_EQ(cache_.Entries().back().path, paths[0]);
  EXPECT_TRUE(cache_.IsStamped(FileIdentity::Of(paths[0])));

  cache_.set_size_limit(Bytes(2500));
  cache_.Trim();
  const std::vector<Cache::Entry> left = cache_.Entries();
  ASSERT_EQ(left.size(), 2);
  EXPECT_EQ(left[0].path, paths[0]);
  EXPECT_EQ(left[1].path, paths[3]);
}

TEST_F(CacheTest, RemovesLitterButNotWhatIsForeign) {
  AddEntry("key");
  cache_.Stamp({});
  for (const char* name :
       {"old.partial", "old.attempts", "old.txt", "new.partial"}) {
    const std::string path = cache_.folder() + '/' + name;
    Put(path, "x");
    if (name[0] == 'o') SetTime(path, 1);
  }
  cache_.Trim();
  EXPECT_EQ(NamesIn(cache_.folder()).size(), 4);
  EXPECT_TRUE(NamesIn(cache_.folder()).contains("new.partial"));
  EXPECT_TRUE(cache_.Clear());
  EXPECT_EQ(NamesIn(cache_.folder()),
            (std::set<std::string>{"notes", "old.txt"}));
  EXPECT_FALSE(cache_.IsStamped({}));
}

TEST_F(CacheTest, AnEntryHasOneClaimAtATime) {
  {
    Claim held;
    ASSERT_EQ(held.Take(cache_, cache_.PathFor("a"), {}), nullptr);
    EXPECT_EQ(Refusal("a"), "another process is writing it");
    EXPECT_EQ(Refusal("b"), "");
  }
  EXPECT_EQ(Refusal("a"), "");
  const std::string path = AddEntry("a");
  EXPECT_EQ(Refusal("a"), "another process has written it");
  EXPECT_EQ(Claim().Take(cache_, path, FileIdentity::Of(path)), nullptr);
}

TEST_F(CacheTest, BoundsTheQueueOfWriters) {
  std::vector<Claim> held(Claim::kMaxPending);
  for (size_t i = 0; i < held.size(); ++i) {
    ASSERT_EQ(held[i].Take(cache_, cache_.PathFor(std::to_string(i)), {}),
              nullptr);
  }
  EXPECT_EQ(Refusal("more"), "too many archives are being written");
  held.pop_back();
  EXPECT_EQ(Refusal("more"), "");
}

TEST_F(CacheTest, BacksOffAfterFailuresUntilOneSucceeds) {
  for (int i = 0; i < Claim::kAttemptsBeforeBackOff; ++i) {
    EXPECT_EQ(Refusal("a"), "");
  }
  EXPECT_EQ(Refusal("a"), "recent attempts to write it failed");
  SetTime(cache_.PathFor("a") + ".attempts", 1);
  {
    Claim claim;
    ASSERT_EQ(claim.Take(cache_, cache_.PathFor("a"), {}), nullptr);
    claim.Finish();
  }
  EXPECT_EQ(Refusal("a"), "");
  EXPECT_GT(AwaitWriters(cache_).cpu_microseconds, 0);
  EXPECT_EQ(AwaitWriters(cache_).cpu_microseconds, 0);
}

}  // namespace
}  // namespace tenon::cds
