// Program binaries: what they keep, their format, and the refusal of anything else.
#include "compiler/frontend/binary.hpp"

#include <llvm/Support/xxhash.h>

#include "tests/compiler/frontend/fixture.hpp"

namespace refcl::compiler {
namespace {

using std::string_literals::operator""s;

constexpr const char* kSource = "kernel void k(global T* p) { local T l[4]; l[0] = *p; }\n";

Result restore(std::string_view binary) { return frontend::restore(full_device(), binary); }

std::string with_checksum(const std::string& bytes) {
  const std::uint64_t checksum = llvm::xxh3_64bits(llvm::StringRef(bytes));
  return bytes + std::string(reinterpret_cast<const char*>(&checksum), sizeof checksum);
}

TEST(Binary, AnExecutableComesBackWhole) {
  const auto original = built(kSource, "-DT=long");
  const auto copy = module_of(restore(write_binary(*original)));
  EXPECT_EQ(copy->kind, Module::Kind::executable);
  EXPECT_EQ(copy->options, "-DT=long");
  EXPECT_EQ(copy->sources.at(0).text, kSource);
  EXPECT_EQ(copy->bitcode, original->bitcode);
  EXPECT_EQ(copy->kernels.at(0).arguments.at(0).type_name, "long*");
  EXPECT_EQ(copy->kernels.at(0).local_size, 32);
}

TEST(Binary, AnObjectStaysAnObject) {
  EXPECT_EQ(module_of(restore(write_binary(*compiled("void f(); void g() { f(); }"))))->kind, Module::Kind::object);
}

TEST(Binary, BuildingOneGivesAnExecutableUnderTheNewOptions) {
  const auto kernel = [](const auto& module, const char* options) {
    return module_of(frontend::rebuild(full_device(), module, options))->kernels.at(0);
  };
  for (const auto& module : {built(kSource, "-DT=int -cl-std=CL3.0"), compiled(kSource, "-DT=int -cl-std=CL3.0")}) {
    EXPECT_FALSE(kernel(module, "-DT=long").needs_uniform_groups);
    EXPECT_TRUE(kernel(module, "-cl-uniform-work-group-size").needs_uniform_groups);
  }
}

TEST(Binary, FormatOneIsFixedAndUnknownSectionsAreSkipped) {
  const std::string bytes =
      "refclbin\1\0\0\0\1\0\0\0"
      "OPTS\2\0\0\0\0\0\0\0-w"
      "FILE\3\0\0\0\0\0\0\0a\0b"
      "CODE\1\0\0\0\0\0\0\0c"s;
  EXPECT_EQ(write_binary({.kind = Module::Kind::library, .options = "-w", .sources = {{"a", "b"}}, .bitcode = "c"}),
            with_checksum(bytes));
  EXPECT_EQ(write_binary(read_binary(with_checksum(bytes + "NEXT\1\0\0\0\0\0\0\0x"s))), with_checksum(bytes));
}

TEST(Binary, EveryCutAndEveryChangedByteIsRefused) {
  const std::string binary = write_binary(*built("kernel void k() {}"));
  for (std::size_t at = 0; at < binary.size(); ++at) {
    std::string damaged = binary;
    damaged[at] ^= 1;
    ASSERT_THROW(read_binary(damaged), std::runtime_error) << at;
    ASSERT_THROW(read_binary(binary.substr(0, at)), std::runtime_error) << at;
  }
}

TEST(Binary, ARefusalSaysWhy) {
  EXPECT_THAT(failure_of(restore("\177ELF")), HasSubstr("not one of refcl's"));
  EXPECT_THAT(failure_of(restore("refclbin\2\0\0\0"s)), HasSubstr("format 2"));
  EXPECT_THAT(failure_of(restore(write_binary({.bitcode = "nonsense"}))), HasSubstr("bitcode"));
}

}  // namespace
}  // namespace refcl::compiler
