// Who may use the cache's files, and how many are kept.
#include "compiler/cache/folder.hpp"

#include <gmock/gmock.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <thread>

namespace refcl::compiler::cache {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kCapacity = 64 * 4096;

class CacheFolder : public testing::Test {
 protected:
  ~CacheFolder() override { fs::remove_all(root); }

  void fill(std::uint64_t first, std::uint64_t count) const {
    for (std::uint64_t key = first; key < first + count; ++key) folder.write({key}, std::string(4000, 'x'));
  }

  std::uint64_t bytes_on_disk() const {
    std::uint64_t size = 0;
    for (const fs::directory_entry& file : fs::directory_iterator(own)) size += file.file_size();
    return size;
  }

  const fs::path root = testing::TempDir() + "refcl cache " + std::to_string(getpid());
  const fs::path own = root / "a/b" / ("user-" + std::to_string(geteuid()));
  const fs::path first_file = own / std::string(32, '0');
  const Folder folder{root / "a/b", kCapacity};
};

TEST_F(CacheFolder, IsMadeByTheFirstWriteAndPrivateUnderAnyUmask) {
  EXPECT_EQ(folder.read({}), std::nullopt);
  EXPECT_FALSE(fs::exists(root));
  const mode_t mask = umask(0);
  folder.write({}, "old");
  folder.write({}, "new");
  umask(mask);
  EXPECT_EQ(folder.read({}), "new");
  for (const fs::directory_entry& each : fs::recursive_directory_iterator(root))
    EXPECT_EQ(each.status().permissions() & ~fs::perms::owner_all, fs::perms::none) << each;
}

TEST_F(CacheFolder, WhatOthersCanWriteIsNotRead) {
  folder.write({}, "code");
  for (const fs::path& path : {own, first_file}) {
    for (const fs::perms permission : {fs::perms::group_write, fs::perms::others_write}) {
      fs::permissions(path, permission, fs::perm_options::add);
      EXPECT_EQ(folder.read({}), std::nullopt) << path;
      fs::permissions(path, permission, fs::perm_options::remove);
      EXPECT_EQ(folder.read({}), "code") << path;
    }
  }
}

TEST_F(CacheFolder, WhatAnotherUserOwnsIsNotRead) {
  folder.write({}, "code");
  for (const fs::path& path : {own, first_file}) {
    if (chown(path.c_str(), geteuid() + 1, getegid()) != 0) GTEST_SKIP() << "only root can give a file away";
    EXPECT_EQ(folder.read({}), std::nullopt) << path;
    ASSERT_EQ(chown(path.c_str(), geteuid(), getegid()), 0);
  }
}

TEST_F(CacheFolder, LinksAreNotFollowed) {
  folder.write({}, "code");
  for (const fs::path& path : {first_file, own}) {
    fs::rename(path, root / "elsewhere");
    fs::create_symlink(root / "elsewhere", path);
    EXPECT_EQ(folder.read({}), std::nullopt) << path;
    fs::remove(path);
    fs::rename(root / "elsewhere", path);
  }
}

TEST_F(CacheFolder, FifosInPlaceOfItsFilesAreReplacedWithoutWaiting) {
  folder.write({}, "code");
  for (const fs::path& path : {first_file, own / "tally"}) {
    fs::remove(path);
    ASSERT_EQ(mkfifo(path.c_str(), S_IRWXU), 0);
  }
  EXPECT_EQ(folder.read({}), std::nullopt);
  folder.write({}, "again");
  folder.write({}, "again");
  EXPECT_EQ(folder.read({}), "again");
}

TEST_F(CacheFolder, StaysWithinItsCapacityAndKeepsWhatIsInUse) {
  fill(0, 2);
  for (std::uint64_t key = 2; key < 300; ++key) {
    fill(key, 1);
    ASSERT_LE(bytes_on_disk(), kCapacity);
    ASSERT_TRUE(folder.read({0})) << key;
    // File times advance in ticks, so everything else is made older by hand.
    for (const fs::directory_entry& file : fs::directory_iterator(own)) {
      const std::array<timeval, 2> long_ago = {};
      if (file != first_file) utimes(file.path().c_str(), long_ago.data());
    }
  }
  EXPECT_GT(bytes_on_disk(), kCapacity / 2);
}

TEST_F(CacheFolder, IsCountedAgainIfTheTallyIsLost) {
  for (std::uint64_t round = 0; round < 5; ++round) {
    fill(round * 40, 40);
    EXPECT_LE(bytes_on_disk(), kCapacity);
    fs::remove(own / "tally");
  }
}

TEST_F(CacheFolder, EvictsWhatKilledWritersLeftButNoStrangersFile) {
  fill(0, 1);
  const fs::path left = first_file.string() + ".1.2";
  for (const fs::path& path : {left, own / "notes"}) {
    std::ofstream(path) << "text";
    const std::array<timeval, 2> long_ago = {};
    utimes(path.c_str(), long_ago.data());
  }
  fill(1, 100);
  EXPECT_FALSE(fs::exists(left));
  EXPECT_TRUE(fs::exists(own / "notes"));
}

TEST_F(CacheFolder, OneLargeFileDoesNotPushOutTheRest) {
  folder.write({1}, "small");
  folder.write({2}, std::string(kCapacity, 'x'));
  EXPECT_EQ(folder.read({1}), "small");
  EXPECT_EQ(folder.read({2}), std::nullopt);
}

TEST_F(CacheFolder, ReadersSeeWholeFilesWhileOthersWriteAndEvict) {
  const auto contents = [](std::uint64_t key) { return std::string(3000 + key, static_cast<char>(key)); };
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (std::uint64_t round = 0; round < 300; ++round) {
        const std::uint64_t key = round % 100;
        folder.write({key}, contents(key));
        EXPECT_EQ(folder.read({key}).value_or(contents(key)), contents(key));
      }
    });
  }
  threads.clear();
  fill(100, 64);
  EXPECT_LE(bytes_on_disk(), kCapacity);
}

}  // namespace
}  // namespace refcl::compiler::cache
