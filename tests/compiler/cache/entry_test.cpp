// The bytes of keys and entries.
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "compiler/cache/cache.hpp"
#include "compiler/frontend/dependencies.hpp"
#include "compiler/jit/code_generator.hpp"

namespace refcl::compiler::cache {
namespace {

Module sample_module() {
  return {.kind = Module::Kind::executable,
          .options = "-DA",
          .sources = {{"<source>", std::string("a\0b", 3)}, {"a.h", ""}},
          .kernels = {{.name = "k",
                       .arguments = {{.kind = Argument::Kind::image, .name = "p", .is_volatile = true, .size = 8}},
                       .required_group_size = {{1, 2, 3}}}}};
}

jit::KernelObject sample_object() {
  return {.bytes = "code",
          .layout = {.alignment = 64},
          .check_tables = {{.lines = {{"f", 7, "text"}}, .written_arguments = {true, false, true}}}};
}

TEST(Encoding, ValuesComeBack) {
  Module module;
  jit::KernelObject object;
  ASSERT_TRUE(decode(encode(sample_module(), sample_object()), module, object));
  EXPECT_EQ(module.sources.at(0).text, std::string("a\0b", 3));
  EXPECT_THAT(module.kernels.at(0).required_group_size, testing::Optional(testing::ElementsAre(1, 2, 3)));
  EXPECT_TRUE(module.kernels.at(0).arguments.at(0).is_volatile);
  EXPECT_EQ(object.layout.alignment, 64);
  EXPECT_THAT(object.check_tables.value().written_arguments, testing::ElementsAre(true, false, true));
}

TEST(Encoding, DifferentValuesHaveDifferentBytes) {
  const std::vector<Device> devices = {{},
                                       {.extensions = {""}},
                                       {.features = {""}},
                                       {.extensions = {"ab"}},
                                       {.extensions = {"a", "b"}},
                                       {.extensions = {"a"}, .features = {"b"}},
                                       {.checks = {.initialization = true}}};
  std::set<std::string> encodings;
  for (const Device& device : devices) encodings.insert(encode(device));
  EXPECT_EQ(encodings.size(), devices.size());
}

TEST(Encoding, TooFewOrTooManyBytesAreRefused) {
  const std::string bytes = encode(sample_module());
  Module module;
  for (std::size_t size = 0; size < bytes.size(); ++size) EXPECT_FALSE(decode(bytes.substr(0, size), module)) << size;
  EXPECT_FALSE(decode(bytes + '\0', module));
}

TEST(Encoding, MutatedBytesAreRefusedOrMeanJustThemselves) {
  Dependencies dependencies{.files = {{.path = "a.h", .is_opened = true}}};
  Module module = sample_module();
  jit::KernelObject object = sample_object();
  const std::string original = encode(dependencies, module, object);
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string bytes = original;
    for (int i = 0; i <= round % 3; ++i) bytes[random() % bytes.size()] = static_cast<char>(random() >> random() % 32);
    if (!decode(bytes, dependencies, module, object)) continue;
    ++accepted;
    ASSERT_EQ(encode(dependencies, module, object), bytes);
  }
  EXPECT_THAT(accepted, testing::AllOf(testing::Gt(0), testing::Lt(5000)));
}

TEST(Entry, AnyDamageOrAnotherKeyIsNoticed) {
  const Digest key{1, 2};
  const std::string entry = make_entry(key, "contents");
  EXPECT_EQ(contents_of_entry(key, entry), "contents");
  EXPECT_EQ(contents_of_entry({1, 3}, entry), std::nullopt);
  for (std::size_t at = 0; at < entry.size(); ++at) {
    std::string flipped = entry;
    flipped[at] ^= 1;
    EXPECT_EQ(contents_of_entry(key, flipped), std::nullopt) << at;
    EXPECT_EQ(contents_of_entry(key, entry.substr(0, at)), std::nullopt) << at;
  }
}

}  // namespace
}  // namespace refcl::compiler::cache
