// The definitions are in builtins/sub_group/. Parameters have no names here, which a program's macros could replace.
#include "compiler/frontend/intel_declarations.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace refcl::compiler {
namespace {

using Words = std::initializer_list<std::string_view>;

class Declarations {
 public:
  Declarations(const Device& device, unsigned version) : device_(device), version_(version) {}

  std::string write() && {
    if (!has("cl_intel_subgroups")) return {};
    vector_shuffles({"int", "uint", "float"});
    shuffles("long");
    shuffles("ulong");
    if (has("cl_khr_fp16")) shuffles("half");
    if (has("cl_khr_fp64")) shuffles("double");
    blocks("uint", "", {"", "2", "4", "8"});
    blocks("uint", "_ui", {"", "2", "4", "8"});
    if (has("cl_intel_subgroups_char")) small_types("char", "uchar", "_uc");
    if (has("cl_intel_subgroups_short")) small_types("short", "ushort", "_us");
    if (has("cl_intel_subgroups_long")) blocks("ulong", "_ul", {"", "2", "4", "8", "16"});
    return std::move(text_);
  }

 private:
  bool has(std::string_view name) const {
    return std::ranges::count(device_.extensions, name) + std::ranges::count(device_.features, name) != 0;
  }

  void declare(std::string_view result, std::string_view name, Words parameters) {
    text_ += fmt::format("{} __attribute__((overloadable, convergent)) {}{}({});\n", result, kIntelFunctionPrefix, name,
                         fmt::join(parameters, ", "));
  }

  void shuffles(std::string_view type) {
    for (const char* name : {"shuffle", "shuffle_xor"}) declare(type, name, {type, "uint"});
    for (const char* name : {"shuffle_up", "shuffle_down"}) declare(type, name, {type, type, "uint"});
  }

  void vector_shuffles(Words elements) {
    for (const std::string_view element : elements) {
      for (const char* size : {"", "2", "3", "4", "8", "16"}) shuffles(fmt::format("{}{}", element, size));
    }
  }

  void small_types(std::string_view with_sign, std::string_view without_sign, std::string_view suffix) {
    vector_shuffles({with_sign, without_sign});
    blocks(without_sign, suffix, {"", "2", "4", "8", "16"});
    for (const std::string_view element : {with_sign, without_sign}) {
      for (const char* size : {"", "2", "3", "4", "8"}) {
        const std::string type = fmt::format("{}{}", element, size);
        declare(type, "broadcast", {type, "uint"});
      }
      for (const char* fold : {"reduce", "scan_inclusive", "scan_exclusive"}) {
        for (const char* combiner : {"add", "min", "max"})
          declare(element, fmt::format("{}_{}", fold, combiner), {element});
      }
    }
  }

  void blocks(std::string_view element, std::string_view suffix, Words sizes) {
    for (const std::string_view size : sizes) {
      const std::string type = fmt::format("{}{}", element, size);
      const std::string read = fmt::format("block_read{}{}", suffix, size);
      const std::string write = fmt::format("block_write{}{}", suffix, size);
      declare(type, read, {fmt::format("const __global {}*", element)});
      declare("void", write, {fmt::format("__global {}*", element), type});
      if (!has("__opencl_c_images")) continue;
      declare(type, read, {"__read_only image2d_t", "int2"});
      declare("void", write, {"__write_only image2d_t", "int2", type});
      if (version_ < 200 || !has("__opencl_c_read_write_images")) continue;
      declare(type, read, {"__read_write image2d_t", "int2"});
      declare("void", write, {"__read_write image2d_t", "int2", type});
    }
  }

  const Device& device_;
  const unsigned version_;
  std::string text_;
};

}  // namespace

std::string intel_declarations(const Device& device, unsigned version) { return Declarations(device, version).write(); }

}  // namespace refcl::compiler
