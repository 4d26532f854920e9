#include "cli/profile/clinfo_values.hpp"

#include <CL/cl_ext.h>
#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "support/words.hpp"

namespace refcl::cli {
namespace {

struct Bit {
  cl_uint query;
  cl_bitfield value;
  std::string_view name;
  std::string_view label;
  bool is_inline = false;  // the label stands on the query's line if the bit is set, not below it with Yes or No
};

// Only those that a profile is made from.
#define BIT(query, value, ...) \
  Bit { CL_DEVICE_##query, value, #value, __VA_ARGS__ }
constexpr Bit kBits[] = {
    BIT(TYPE, CL_DEVICE_TYPE_CPU, "CPU", true),
    BIT(TYPE, CL_DEVICE_TYPE_GPU, "GPU", true),
    BIT(TYPE, CL_DEVICE_TYPE_ACCELERATOR, "Accelerator", true),
    BIT(HALF_FP_CONFIG, CL_FP_DENORM, "Denormals"),
    BIT(SINGLE_FP_CONFIG, CL_FP_DENORM, "Denormals"),
    BIT(EXECUTION_CAPABILITIES, CL_EXEC_NATIVE_KERNEL, "Run native kernels"),
    BIT(QUEUE_ON_HOST_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, "Out-of-order execution"),
    BIT(SVM_CAPABILITIES, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER, "Coarse-grained buffer sharing"),
    BIT(SVM_CAPABILITIES, CL_DEVICE_SVM_FINE_GRAIN_BUFFER, "Fine-grained buffer sharing"),
    BIT(SVM_CAPABILITIES, CL_DEVICE_SVM_FINE_GRAIN_SYSTEM, "Fine-grained system sharing"),
    BIT(SVM_CAPABILITIES, CL_DEVICE_SVM_ATOMICS, "Atomics"),
    BIT(FEATURE_CAPABILITIES_INTEL, CL_DEVICE_FEATURE_FLAG_DP4A_INTEL, "DP4A", true),
    BIT(FEATURE_CAPABILITIES_INTEL, CL_DEVICE_FEATURE_FLAG_DPAS_INTEL, "DPAS", true),
};
#undef BIT

std::string joined(Words words) { return fmt::format("{}", fmt::join(words, " ")); }

std::string_view without_comma(std::string_view word) {
  return word.substr(0, word.size() - (word.ends_with(',') ? 1 : 0));
}

std::optional<std::uint64_t> number_in(std::string_view word) {
  word = without_comma(word);
  if (word == "Yes" || word == "CL_TRUE" || word == "true") return 1;
  if (word == "No" || word == "CL_FALSE" || word == "false") return 0;
  if (word.ends_with("MHz")) word.remove_suffix(3);
  const bool is_hexadecimal = word.starts_with("0x");
  std::uint64_t number = 0;
  const auto [end, error] =
      std::from_chars(word.begin() + (is_hexadecimal ? 2 : 0), word.end(), number, is_hexadecimal ? 16 : 10);
  return error == std::errc{} && end == word.end() ? std::optional(number) : std::nullopt;
}

// "64x64x1", "8, 16, 32", "4 / 1 (cl_khr_fp16)" or "9.0". They end at the first word that is no number.
std::vector<std::uint64_t> numbers_in(Words words) {
  std::string text = joined(words);
  std::ranges::replace_if(text, [](char letter) { return letter == 'x' || letter == '/' || letter == '.'; }, ' ');
  std::vector<std::uint64_t> numbers;
  for (const std::string_view word : split_list(text, ' ')) {
    if (word.empty()) continue;
    const std::optional<std::uint64_t> number = number_in(word);
    if (!number) break;
    numbers.push_back(*number);
  }
  return numbers;
}

cl_bitfield bits_answered_yes(const Query& query, Words words) {
  const std::string text = joined(words);
  cl_bitfield bits = 0;
  for (const Bit& bit : kBits) {
    if (bit.query == query.id && text.find(fmt::format("{} Yes", bit.label)) != std::string::npos) bits |= bit.value;
  }
  return bits;
}

// "USM access, USM atomic access", or the names of the bits.
cl_bitfield usm_bits_in(Words words) {
  constexpr std::pair<std::string_view, std::string_view> kNames[] = {
      {"USM access", "MEMORY_ACCESS_INTEL"},
      {"USM atomic access", "MEMORY_ATOMIC_ACCESS_INTEL"},
      {"USM concurrent access", "MEMORY_CONCURRENT_ACCESS_INTEL"},
      {"USM concurrent atomic access", "MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL"}};  // from the lowest bit up
  const std::string text = joined(words);
  cl_bitfield bits = 0;
  for (std::size_t bit = 0; bit < std::size(kNames); ++bit) {
    if (text.find(kNames[bit].first) != std::string::npos || text.find(kNames[bit].second) != std::string::npos)
      bits |= cl_bitfield{1} << bit;
  }
  return bits;
}

cl_bitfield bits_in(const Query& query, Words words) {
  if (words.size() == 1 && number_in(words[0])) return number_in(words[0]).value_or(0);
  if (query.id >= CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL && query.id <= CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL)
    return usm_bits_in(words);
  cl_bitfield bits = bits_answered_yes(query, words);
  for (const std::string& word : words) {
    for (const Bit& bit : kBits) {
      if (bit.query == query.id && word == bit.name) bits |= bit.value;
      if (bit.query == query.id && bit.is_inline && without_comma(word) == bit.label) bits |= bit.value;
    }
  }
  return bits;
}

// "name", "name:0x400000" or "name 0x400000 (1.0.0)".
void add_names(std::vector<std::string>& names, Words words) {
  for (const std::string& word : words) {
    if (word.starts_with("cl_") || word.starts_with("cles_") || word.starts_with("__"))
      names.push_back(word.substr(0, word.find(':')));
  }
}

void add_versions(std::vector<std::uint64_t>& versions, Words words) {
  for (const std::string& word : words) {
    if (const auto version = number_in(word.substr(word.find(':') + 1))) versions.push_back(*version);
  }
}

[[noreturn]] void refuse(const Query& query, Words value, std::string_view expected) {
  throw std::runtime_error(fmt::format("'{}' should be {}, but is '{}'; use the output as clinfo printed it",
                                       query.label, expected, printable(joined(value))));
}

std::uint64_t one_number(const Query& query, Words value, int part) {
  if (part >= 0) {
    const std::vector<std::uint64_t> numbers = numbers_in(value);
    if (numbers.size() <= static_cast<std::size_t>(part)) refuse(query, value, "several numbers");
    return numbers[part];
  }
  const std::optional<std::uint64_t> number = value.empty() ? std::nullopt : number_in(value[0]);
  const bool is_split = value.size() > 1 && number_in(value[1]);  // as in "49 152"
  if (!number || is_split) refuse(query, value, "a whole number, Yes or No");
  return *number;
}

}  // namespace

void take_answer(DeviceReport& report, const Query& query, Words value, int part) {
  using enum Query::Form;
  if (report.has(query.id) || (!value.empty() && value[0].starts_with('<'))) return;
  const bool is_absent = !value.empty() && value[0] == "(n/a)";
  if (is_absent && query.form == number) return;
  if (is_absent) value = {};
  switch (query.form) {
    case text: report.texts[query.id] = joined(value); break;
    case names: add_names(report.names[query.id], value); break;
    case versions: add_versions(report.numbers[query.id], value); break;
    case number: report.numbers[query.id] = {one_number(query, value, part)}; break;
    case sizes: report.numbers[query.id] = numbers_in(value); break;
    case bits: report.numbers[query.id] = {bits_in(query, value)}; break;
  }
  if (query.id == CL_DEVICE_MAX_WORK_ITEM_SIZES && report.list(query.id).size() < 3)
    refuse(query, value, "three sizes");
}

void continue_answer(DeviceReport& report, const Query& query, Words line) {
  using enum Query::Form;
  if (line.empty() || !report.has(query.id)) return;
  if (query.form == names) add_names(report.names[query.id], line);
  if (query.form == versions && line[0] == "OpenCL") add_versions(report.numbers[query.id], line);
  if (query.form == bits) report.numbers[query.id].front() |= bits_answered_yes(query, line);
}

}  // namespace refcl::cli
