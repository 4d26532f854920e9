// What the process is told by its variables and by its cgroups.
#include "support/settings/settings.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "support/host.hpp"

namespace refcl {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Environment with(const char* variable) {
  return read_environment(std::array<const char*, 2>{variable, nullptr}.data());
}

TEST(Settings, ValuesAreRead) {
  EXPECT_EQ(with("REFCL_THREADS=3").settings.threads, 3U);
  EXPECT_EQ(with("REFCL_SCHEDULE=random:18446744073709551615").settings.seed, ~std::uint64_t{0});
  const FindingKinds kinds = with("REFCL_CHECK=leak, data-race").settings.check;
  EXPECT_TRUE(kinds.has(FindingKind::leak) && kinds.has(FindingKind::data_race));
  EXPECT_FALSE(kinds.has(FindingKind::misaligned));
}

TEST(Settings, EmptyMeansTheDefault) { EXPECT_THAT(with("REFCL_THREADS=").errors, ElementsAre()); }

TEST(Settings, AWrongValueNamesTheVariableAndWhatIsAllowed) {
  for (const char* wrong : {"REFCL_THREADS=0", "REFCL_THREADS=-1", "REFCL_THREADS=2x", "REFCL_THREADS=99999999999"}) {
    EXPECT_THAT(with(wrong).errors, ElementsAre(HasSubstr("REFCL_THREADS must be a whole number from 1 to 1024")));
  }
  EXPECT_THAT(with("REFCL_SCHEDULE=random:").errors, ElementsAre(HasSubstr("'random:SEED'")));
  EXPECT_THAT(with("REFCL_CHECK=leak,races").errors, ElementsAre(HasSubstr("data-race")));
}

TEST(Settings, AWrongFaultSaysWhichPartIsWrong) {
  EXPECT_THAT(with("REFCL_FAIL=clCreateBufer:1").errors, ElementsAre(HasSubstr("did you mean clCreateBuffer?")));
  EXPECT_THAT(with("REFCL_FAIL=clFinish:0").errors, ElementsAre(HasSubstr("N from 1")));
  EXPECT_THAT(with("REFCL_FAIL=clFinish:1:CL_SUCCESS").errors, ElementsAre(HasSubstr("no error code")));
  EXPECT_THAT(with("REFCL_FAIL=clFinish:1:command").errors, ElementsAre(HasSubstr("enqueues no command")));
}

TEST(Settings, AMisspeltNameGetsTheNearest) {
  EXPECT_THAT(with("REFCL_THRAEDS=2").warnings, ElementsAre(HasSubstr("did you mean REFCL_THREADS?")));
}

class Cgroups : public testing::Test {
 protected:
  ~Cgroups() override { std::filesystem::remove_all(root_); }

  void write(const std::string& path, const char* text) {
    std::filesystem::create_directories(std::filesystem::path(root_ + path).parent_path());
    std::ofstream(root_ + path) << text;
  }

  const std::string root_ = testing::TempDir() + "refcl-cgroups-" + std::to_string(getpid());
};

TEST_F(Cgroups, Version2TakesTheTightestAncestorAndRoundsCpusUp) {
  write("/proc/self/cgroup", "0::/ci/job\n");
  write("/sys/fs/cgroup/ci/job/cpu.max", "max 100000\n");
  write("/sys/fs/cgroup/ci/job/memory.max", "4096\n");
  write("/sys/fs/cgroup/ci/cpu.max", "250000 100000\n");
  write("/sys/fs/cgroup/ci/memory.max", "max\n");
  EXPECT_THAT(read_cgroup_limits(root_), testing::FieldsAre(3U, 4096U));
}

TEST_F(Cgroups, Version1InAContainerHasItsGroupAtTheMountPoint) {
  write("/proc/self/cgroup", "5:pids:/docker/a\n4:cpu,cpuacct:/docker/a\n");
  write("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  write("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_THAT(read_cgroup_limits(root_), testing::FieldsAre(1U, std::nullopt));
}

}  // namespace
}  // namespace refcl
