// Reading and writing profiles.
#include <gmock/gmock.h>

#include "runtime/profile/profile_text.hpp"

namespace refcl {
namespace {

using testing::HasSubstr;

std::string complaint_about(const std::string& text) {
  try {
    parse_profile(text, "card.json");
    return "none";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

TEST(Profile, WhatIsWrittenReadsBackTheSame) {
  for (const std::string_view built_in : built_in_profile_names()) {
    const std::string name(built_in);
    Profile profile = load_profile(name);
    profile.image_formats = {{{CL_sRGBA, CL_UNORM_INT8}, {CL_R, CL_FLOAT}}};
    const std::string text = to_text(profile, {"a comment\nwith a line break"});
    EXPECT_EQ(to_text(parse_profile(text, name), {"a comment with a line break"}), text);
  }
}

TEST(Profile, AWrongOneGetsItsLineAndCause) {
  EXPECT_THAT(complaint_about("{\n\"name\": \"x\",\n}"), HasSubstr("card.json:3: syntax error"));
  EXPECT_THAT(complaint_about("{\n\"local_mem_size\": \"48K\"\n// \"local_mem_size\": 1\n}"),
              HasSubstr("card.json:2: \"local_mem_size\": \"48K\" is not a whole number"));
  EXPECT_THAT(complaint_about("{\n\n\"max_work_group_size\": -1}"), HasSubstr("card.json:3:"));
  EXPECT_THAT(complaint_about("{\"colour\": 1}"), HasSubstr("no such key"));
  EXPECT_THAT(complaint_about("{\"extensions\": [\"cl_khr_gl_sharing\"]}"),
              HasSubstr("does not have \"cl_khr_gl_sharing\""));
  EXPECT_THAT(complaint_about("{\"format\": 2}"), HasSubstr("reads format 1"));
  EXPECT_THAT(complaint_about("{\"mem_base_addr_align\": 3000}"), HasSubstr("power of two"));
  EXPECT_THAT(complaint_about(std::string(100000, '[')), HasSubstr("too deeply"));
  EXPECT_THAT(complaint_about(""), HasSubstr("card.json:1:"));
}

TEST(Profile, AWrongKeyOfACardGetsItsCause) {
  EXPECT_THAT(complaint_about(R"({"base": "geforce"})"), HasSubstr("\"nvidia\", \"amd\""));
  EXPECT_THAT(complaint_about(R"({"macros": {"A B": "1"}})"), HasSubstr("not a macro's name"));
  EXPECT_THAT(complaint_about(R"({"macros": {"A": "1\n2"}})"), HasSubstr("more than one line"));
  EXPECT_THAT(complaint_about(R"({"macros": ["A"]})"), HasSubstr("not an object"));
  EXPECT_THAT(complaint_about(R"({"build_options": ["O3"]})"), HasSubstr("does not start with '-'"));
  EXPECT_THAT(complaint_about(R"({"native_vector_widths": [1]})"), HasSubstr("seven"));
  EXPECT_THAT(complaint_about(R"({"vendor_queries": {"CL_DEVICE_COLOUR_NV": 1}})"), HasSubstr("does not have"));
  EXPECT_THAT(complaint_about(R"({"vendor_queries": {"CL_DEVICE_WARP_SIZE_NV": 8}})"), HasSubstr("leave it out"));
}

TEST(Profile, AVersionStringPromisesNoMoreThanTheDeviceHas) {
  EXPECT_THAT(complaint_about(R"({"base": "nvidia", "version": "1.2"})"), HasSubstr("start with \"OpenCL 1.2\""));
  EXPECT_THAT(complaint_about(R"({"platform_version": "OpenCL 3.2 X"})"), HasSubstr("from 1.2 to 3.1"));
  EXPECT_THAT(complaint_about(R"({"version": "2.1", "opencl_c_version": "OpenCL C 3.0"})"),
              HasSubstr("that the device has"));
  EXPECT_EQ(complaint_about(R"({"version": "2.1", "device_version": "OpenCL 2.1 X"})"), "none");
}

TEST(Profile, AFileHasSystemSvmOnlyIfItAsks) {
  EXPECT_FALSE(parse_profile("{}", "").has_system_svm());
  EXPECT_EQ(parse_profile("{}", "").usm_capabilities[kSystemUsm], 0U);
  EXPECT_TRUE(parse_profile(R"({"base": "cpu"})", "").has_system_svm());
}

TEST(Profile, OnlyOneThatAsksAndLacksNothingHasOpenCl31) {
  EXPECT_EQ(load_profile("cpu").version, 310U);
  EXPECT_EQ(parse_profile(R"({"version": "3.1"})", "").version, 310U);
  for (const char* text :
       {"{}", R"({"base": "gpu"})", R"({"base": "minimal"})", R"({"base": "cpu", "extensions": []})"}) {
    const Profile profile = parse_profile(text, "");
    EXPECT_EQ(profile.version, 300U) << text;
    EXPECT_EQ(profile.opencl_c_all_versions.back(), 300U) << text;
  }
}

TEST(Profile, UsmGoesWithItsExtensionAndItsDeviceAllocations) {
  EXPECT_THAT(parse_profile(R"({"extensions": []})", "").usm_capabilities, testing::Each(0U));
  EXPECT_FALSE(parse_profile(R"({"usm_capabilities": {"host": ["access"]}})", "")
                   .has_extension("cl_intel_unified_shared_memory"));
  EXPECT_THAT(complaint_about(R"({"usm_capabilities": {"global": []}})"), HasSubstr("\"single_device_shared\""));
}

TEST(Profile, KeysThatAreLeftOutComeFromTheBase) {
  const Profile profile = parse_profile(R"({"macros": {"A": 2}, "base": "nvidia"})", "");
  EXPECT_EQ(profile.vendor, "NVIDIA Corporation");
  EXPECT_THAT(profile.macros, testing::ElementsAre(testing::Pair("A", "2")));
  EXPECT_TRUE(profile.fits_to_host);
  EXPECT_THAT(parse_profile(R"({"base": "nvidia", "extensions": []})", "").vendor_queries, testing::IsEmpty());
}

TEST(Profile, ACardsNameAloneBringsNothingOfTheCard) {
  const Profile profile = parse_profile(R"({"type": "gpu", "vendor": "NVIDIA Corporation", "vendor_id": 4318})", "");
  EXPECT_EQ(profile.platform_name, "refcl");
  EXPECT_FALSE(profile.has_extension("cl_nv_device_attribute_query") || profile.flushes_denormals || profile.lock_step);
  EXPECT_TRUE(profile.macros.empty() && profile.build_options.empty());
}

TEST(Profile, IntelsSubGroupsComeUnaskedOnlyWithASizeOf8) {
  const auto has_them = [](const char* text) { return parse_profile(text, "").has_extension("cl_intel_subgroups"); };
  EXPECT_TRUE(has_them("{}"));
  EXPECT_FALSE(has_them(R"({"sub_group_size": 32})"));
  EXPECT_FALSE(has_them(R"({"base": "gpu"})"));
  EXPECT_TRUE(has_them(R"({"sub_group_size": 32, "extensions": ["cl_intel_subgroups"]})"));
  EXPECT_TRUE(has_them(R"({"sub_group_size": 32, "base": "cpu"})"));
}

TEST(Profile, WhatDependsOnAMissingFeatureGoesWithIt) {
  const Profile profile = parse_profile(R"({"opencl_c_features": ["__opencl_c_read_write_images"]})", "");
  EXPECT_FALSE(profile.has_extension("cl_khr_fp64"));
  EXPECT_FALSE(profile.has_extension("cl_khr_depth_images"));
  EXPECT_THAT(profile.opencl_c_features, testing::ElementsAre("__opencl_c_int64"));
  EXPECT_THAT(profile.opencl_c_all_versions, testing::ElementsAre(100, 110, 120, 300));
  EXPECT_EQ(profile.image2d_max_width, 0U);
}

TEST(Profile, SubGroupsAreCountedUpToTheLargestSize) {
  Profile profile = load_profile("cpu");
  profile.sub_group_size = 16;
  EXPECT_EQ(sub_groups_in(0, profile.sub_group_size), 0U);
  EXPECT_EQ(sub_groups_in(16, profile.sub_group_size), 1U);
  EXPECT_EQ(sub_groups_in(17, profile.sub_group_size), 2U);
  EXPECT_EQ(sub_groups_in(SIZE_MAX, profile.sub_group_size), SIZE_MAX / 16 + 1);
}

TEST(Profile, LockStepIsOffUnlessAskedFor) {
  EXPECT_FALSE(parse_profile("{}", "").lock_step);
  EXPECT_TRUE(parse_profile(to_text(parse_profile(R"({"lock_step": true})", ""), {}), "").lock_step);
}

TEST(Profile, TheFeaturesOfAnExtensionGoWithIt) {
  const Profile profile = parse_profile(R"({"extensions": ["cl_ext_float_atomics", "cl_intel_subgroups_char"]})", "");
  EXPECT_THAT(profile.extensions, testing::ElementsAre("cl_ext_float_atomics", "cl_khr_icd"));
  EXPECT_TRUE(profile.has_feature("__opencl_c_ext_fp32_local_atomic_add"));
  EXPECT_FALSE(profile.has_feature("__opencl_c_ext_fp16_local_atomic_add"));
  EXPECT_FALSE(profile.has_feature("__opencl_c_kernel_clock_scope_device"));
  const Profile old = parse_profile(R"({"version": "1.2"})", "");
  for (const char* name : {"cl_ext_float_atomics", "cl_khr_integer_dot_product", "cl_khr_kernel_clock"})
    EXPECT_FALSE(old.has_extension(name)) << name;
}

TEST(Profile, ASmallHostScalesOnlyMemoryThatWasNotAskedFor) {
  constexpr std::uint64_t kGibibyte = 1 << 30;
  Profile profile = load_profile("cpu");
  fit_to_host(profile, 64 * kGibibyte);
  EXPECT_EQ(profile.global_mem_size, 8 * kGibibyte);
  fit_to_host(profile, 8 * kGibibyte);
  EXPECT_EQ(profile.global_mem_size, 4 * kGibibyte);
  EXPECT_EQ(profile.max_mem_alloc_size, 2 * kGibibyte);
  Profile card = load_profile("mali");
  fit_to_host(card, 2 * kGibibyte);
  EXPECT_EQ(card.global_mem_size, kGibibyte);
  Profile minimal = load_profile("minimal");
  fit_to_host(minimal, kGibibyte);
  EXPECT_EQ(minimal.global_mem_size, kGibibyte);
}

}  // namespace
}  // namespace refcl
