// What the generators of `refcl fuzz` keep out of a program for another driver.
#include <gmock/gmock.h>

#include "oracle/fuzz/graphs/script.hpp"
#include "oracle/fuzz/graphs/traits.hpp"
#include "oracle/fuzz/kernels/generate.hpp"
#include "oracle/fuzz/kernels/pieces.hpp"
#include "oracle/fuzz/kernels/suspects.hpp"

namespace refcl::fuzz {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr int kSeeds = 300;

std::string all_sources(const Target& target) {
  std::string text;
  for (int seed = 0; seed < kSeeds; ++seed) text += generate_kernel(seed, target).source();
  return text;
}

TEST(RandomKernels, UseOnlyWhatTheDeviceOffers) {
  const std::string rich =
      all_sources({.features = {"__opencl_c_int64", "cl_khr_fp64", "__opencl_c_images", "__opencl_c_subgroups",
                                "__opencl_c_work_group_collective_functions", "__opencl_c_atomic_scope_device"}});
  const std::string poor = all_sources({.is_bounded = true, .language = "CL1.2"});
  for (const char* word : {"ulong", "double", "image2d_t", "sub_group_reduce", "work_group_scan", "atomic_fetch",
                           "linear_id", "ctz(", "atomic_cmpxchg"}) {
    EXPECT_NE(rich.find(word), std::string::npos) << word;
    EXPECT_EQ(poor.find(word), std::string::npos) << word;
  }
}

TEST(RandomKernels, FitTheDevicesLimits) {
  const Target target = {
      .has_non_uniform_groups = false, .max_group_size = 16, .max_item_sizes = {16, 2, 1}, .parameter_bytes = 64};
  for (int seed = 0; seed < kSeeds / 10; ++seed) {
    const Kernel kernel = generate_kernel(seed, target);
    EXPECT_TRUE(kernel.range.is_uniform());
    EXPECT_LE(kernel.range.most_items_in_group(), 16);
    EXPECT_LE(kernel.range.most_items_in_group() / kernel.range.local_size[0], 2);
    EXPECT_LE(kernel.arguments().size(), 8U);
  }
}

TEST(RandomKernels, WithSubGroupsDoNotDependOnWhichWorkItemsShareOne) {
  int count = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    const std::string source = generate_kernel(seed, {.features = {"__opencl_c_subgroups"}}).source();
    if (source.find("sub_group") == std::string::npos) continue;
    ++count;
    for (const char* word : {"get_local_id", "get_global_id", "linear_id"}) EXPECT_THAT(source, Not(HasSubstr(word)));
  }
  EXPECT_GT(count, 0);
}

TEST(Suspects, AreBuiltInsWithoutTheirTypesAndCanBeTakenOut) {
  Kernel kernel;
  kernel.text = optional("x = " + optional("convert_int4_sat(y)", "1") + " + function3(vload4(0, p));");
  EXPECT_THAT(suspects_in(plain(kernel.text)), ElementsAre("convert_sat", "vload"));
  EXPECT_EQ(plain(without(kernel, {"convert_sat"}).text), "x = 1 + function3(vload4(0, p));\n");
  EXPECT_EQ(plain(without(kernel, {"convert_sat", "vload"}).text), "");
}

TEST(Suspects, GiveWayToConstructsInAKernelWithoutBuiltIns) {
  EXPECT_THAT(essence_of("float x = 0 - get_group_id(0);"), ElementsAre("floating point"));
  EXPECT_THAT(essence_of("for (;;) x = a ? b : c;"), ElementsAre("branches", "loops"));
  EXPECT_THAT(essence_of("for (;;) x = abs(a);"), ElementsAre("abs"));
}

TEST(RandomGraphs, ReleaseOnlyEventsWhileAUserEventIsNotSetAndNeverFailOrBlockInACallback) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    const std::string script = script_of(generate_graph(seed, {}));
    const std::string rest = script.substr(
        std::min({script.find("release_queue"), script.find("release_buffer"), script.find("release_all")}));
    for (const char* word : {"set_user_event", "wait_for_setters"}) EXPECT_THAT(rest, Not(HasSubstr(word)));
    for (const char* word : {"must_fail", "enqueue_and_wait"}) EXPECT_THAT(script, Not(HasSubstr(word)));
    EXPECT_EQ(script.find("set_on_complete") != std::string::npos,
              script.find("wait_for_setters") != std::string::npos);
  }
}

TEST(RandomGraphs, AvoidAKnownFaultByLosingItsRarestTrait) {
  const std::set<std::string> fault = {"barrier", "transfer"};
  int count = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    Graph graph = generate_graph(seed, {});
    if (!std::ranges::includes(traits_of(graph), fault)) continue;
    ++count;
    avoid(graph, fault);
    EXPECT_FALSE(traits_of(graph).contains("barrier"));
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace refcl::fuzz
