// Gives generate.py the kernels of `refcl fuzz`, with all that refcl offers and promises. Each line is a JSON value.
//
//   random_kernels SEED     prints that seed's kernel and launch
//   random_kernels          reads a text with the marks of pieces.hpp, and prints simpler ones. After each it reads
//                           whether that still fails.
#include <iostream>
#include <nlohmann/json.hpp>

#include "oracle/fuzz/kernels/generate.hpp"
#include "oracle/fuzz/kernels/pieces.hpp"

namespace refcl::fuzz {
namespace {

using nlohmann::json;

json json_of(const Argument& argument) {
  constexpr std::array kKinds = {"value", "local", "buffer", "image"};
  std::string digits;
  for (const unsigned char byte : argument.first_bytes())
    digits += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
  return {{"kind", kKinds[static_cast<int>(argument.kind)]},
          {"name", argument.name},
          {"declared_as", argument.declared_as},
          {"scalar", argument.scalar},
          {"count", argument.count},
          {"value", argument.value},
          {"is_output", argument.is_output},
          {"width", argument.width},
          {"first_bytes", digits}};
}

void print_kernel(std::uint64_t seed) {
  const Kernel kernel = generate_kernel(seed, Target::of_refcl());
  json arguments = json::array();
  for (const Argument& argument : kernel.all_arguments) arguments.push_back(json_of(argument));
  std::cout << json{{"text", plain(kernel.text)},
                    {"marked", kernel.text},
                    {"options", kernel.options},
                    {"range", json::array({kernel.range.size, kernel.range.local_size, kernel.range.offset})},
                    {"arguments", arguments}};
}

json read_value() {
  std::string line;
  std::getline(std::cin, line);
  return json::parse(line);
}

void offer_simpler_texts() {
  for (std::string text = read_value(), before; text != before;) {
    text = shrink(before = text, [](const std::string& simpler) {
      std::cout << json(plain(simpler)) << '\n' << std::flush;
      return read_value().get<bool>();
    });
  }
}

}  // namespace
}  // namespace refcl::fuzz

int main(int argc, char** argv) {
  argc > 1 ? refcl::fuzz::print_kernel(std::stoull(argv[1])) : refcl::fuzz::offer_simpler_texts();
}
