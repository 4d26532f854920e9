#include "oracle/fuzz/kernels/kernel.hpp"

#include <bit>
#include <limits>

#include "oracle/fuzz/kernels/pieces.hpp"
#include "oracle/fuzz/kernels/text.hpp"
#include "oracle/fuzz/random.hpp"

namespace refcl::fuzz {
namespace {

// A prime, so that no index that is wrong by a power of two finds the same value.
constexpr int kPeriod = 4099;

int product(const std::vector<int>& sizes) { return std::reduce(sizes.begin(), sizes.end(), 1, std::multiplies()); }

std::uint64_t bits_of(double value, int bits) {
  if (bits == 16) return std::bit_cast<std::uint16_t>(static_cast<_Float16>(value));
  return bits == 32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value)) : std::bit_cast<std::uint64_t>(value);
}

std::uint64_t random_real(Random& random, int bits, bool is_extreme, bool may_be_denormal) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (is_extreme) {
    const std::uint64_t largest = bits_of(kInfinity, bits) - 1;
    if (random.chance(1 / 6.)) return may_be_denormal && random.chance(0.5) ? 1 : largest;
    const double nan = std::numeric_limits<double>::quiet_NaN();
    return bits_of(random.one_of({0., -0., 1., -1., 0.5, 2.5, kInfinity, -kInfinity, nan, 6e4}), bits);
  }
  double sum = -1.5;  // about normal, with a deviation of 4
  for (int term = 0; term < 3; ++term) sum += random.fraction();
  return bits_of(std::abs(sum) < 0x1p-16 ? 0 : 8 * sum, bits);
}

std::uint64_t random_integer(Random& random, const Type& type, bool is_extreme) {
  const std::uint64_t sign = std::uint64_t{1} << (type.bits() - 1);
  if (is_extreme) return random.one_of<std::uint64_t>({0, 1, sign, sign - 1, UINT64_MAX});
  const std::uint64_t bits = random.bits();
  const int shift = 64 - type.bits() + random.below(type.bits() - 4);
  return type == type.as_unsigned() ? bits >> shift : static_cast<std::int64_t>(bits) >> shift;
}

}  // namespace

int Range::items() const { return product(size); }

int Range::most_items_in_group() const { return product(local_size.empty() ? size : local_size); }

int Range::most_groups() const {
  std::vector<int> groups = size;
  for (std::size_t d = 0; d < local_size.size(); ++d) groups[d] = (size[d] + local_size[d] - 1) / local_size[d];
  return product(groups);
}

bool Range::is_uniform() const { return !local_size.empty() && most_groups() * most_items_in_group() == items(); }

std::string Argument::first_bytes() const {
  Random random(seed);
  const Type type = {scalar};
  const double share_of_extremes = random.chance(1 / 3.) ? 0.15 : 0;
  std::string bytes;
  for (int index = 0; index < std::min(count, kPeriod); ++index) {
    const bool is_extreme = random.chance(share_of_extremes);
    const std::uint64_t bits = type.is_real() ? random_real(random, type.bits(), is_extreme, may_hold_denormals)
                                              : random_integer(random, type, is_extreme);
    bytes.append(reinterpret_cast<const char*>(&bits), type.bits() / 8);
  }
  return bytes;
}

std::vector<Argument> Kernel::arguments() const {
  const auto names = names_in(text);
  std::vector<Argument> named = all_arguments;
  std::erase_if(named, [&](const Argument& argument) { return !names.contains(argument.name); });
  return named;
}

std::string Kernel::source() const {
  std::vector<std::string> parameters;
  for (const Argument& argument : arguments())
    parameters.push_back(fill("\n    $0 $1", {argument.declared_as, argument.name}));
  std::string source = plain(text);
  return source.replace(source.find(kParameters), kParameters.size(), join(parameters, ","));
}

}  // namespace refcl::fuzz
