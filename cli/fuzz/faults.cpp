#include "cli/fuzz/faults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <regex>
#include <utility>

#include "support/exit_status.hpp"
#include "support/log.hpp"
#include "support/shell_word.hpp"
#include "support/words.hpp"

namespace refcl::cli {
namespace {

namespace fs = std::filesystem;
using Reduced = Fault::Reduced;
using Subject = Fault::Subject;

constexpr std::size_t kMostReasons = 5;
constexpr std::ptrdiff_t kEnoughInCommon = 3;

std::string what_is_left(const Fault& fault) {
  if (fault.reduced == Reduced::no) return fault.size + ", not reduced";
  return fault.size + (fault.uses.empty() ? "" : fmt::format(", with {}", fmt::join(fault.uses, ", "))) +
         (fault.reduced == Reduced::partly ? ", not fully reduced" : "");
}

// A host program's fault that depends on timing may defy reduction each time. One that needs two traits or more is
// known by those, since damage to memory has many symptoms.
bool is_like(const Fault& one, const Fault& other) {
  if (one.subject != other.subject) return false;
  const bool is_host = one.subject == Subject::host_program;
  const bool has_same_symptom = one.symptom == other.symptom;
  if (one.reduced == Reduced::no || other.reduced == Reduced::no)
    return is_host && has_same_symptom && one.reduced == other.reduced;
  const std::size_t fewest = std::min(one.uses.size(), other.uses.size());
  if (fewest == 0) return has_same_symptom && one.uses == other.uses;
  if (is_host ? !has_same_symptom && fewest < 2 : one.symptom.kind != other.symptom.kind) return false;
  const auto shared =
      std::ranges::count_if(one.uses, [&](const std::string& used) { return other.uses.contains(used); });
  return std::cmp_equal(shared, fewest) || (is_host && has_same_symptom && shared >= kEnoughInCommon);
}

// Whether two faults are one is a guess, so no reproducer is thrown away.
void move_into(const fs::path& folder, const fs::path& better) {
  const fs::path similar = better / "similar";
  if (fs::exists(folder / "similar") && !fs::exists(similar)) fs::rename(folder / "similar", similar);
  fs::create_directory(similar);
  fs::path target = similar / folder.filename();
  while (fs::exists(target)) target += "+";
  fs::rename(folder, target);
}

}  // namespace

void write_file(const fs::path& path, std::string_view text) {
  if (!(std::ofstream(path) << text << std::flush))
    throw UsageError("cannot write '{}'; make room for it", path.string());
}

std::string Faults::driver() const {
  return printable(fmt::format("{} ({}, driver {})", device_.name, device_.platform, device_.version));
}

// The folder of an earlier hunt is left alone.
Fault& Faults::add(Subject subject, const Symptom& symptom, std::uint64_t seed) {
  std::string name = fmt::format("{}-{}-{}", subject == Subject::kernel ? "kernel" : "host", seed, symptom.name());
  std::ranges::replace(name, ' ', '-');
  fs::path folder = folder_ / name;
  for (int copy = 2; fs::exists(fs::symlink_status(folder)); ++copy)
    folder = folder_ / fmt::format("{}.{}", name, copy);
  if (std::error_code error; !fs::create_directory(folder, error))
    throw UsageError("cannot make '{}': {}; name another folder with -o", folder.string(), error.message());
  return faults_.emplace_back(subject, symptom, std::vector{seed}, folder);
}

void Faults::save(const Fault& fault) const {
  const bool is_kernel = fault.subject == Subject::kernel;
  write_file(fault.folder / "report.txt",
             fmt::format("{}\n\nDriver:  {}\nProgram: a {} of {}\nSeeds:   {}\n\n"
                         "  cc command.c {}-lOpenCL -o command && ./command [PART OF A PLATFORM'S NAME]\n",
                         fault.symptom.sentence(), driver(), is_kernel ? "kernel" : "host program", what_is_left(fault),
                         fmt::join(fault.seeds, " "), is_kernel ? "" : "-pthread "));
}

void Faults::add_seed(Fault& fault, std::uint64_t seed) const {
  if (fault.seeds.back() != seed) fault.seeds.push_back(seed);
  save(fault);
}

Fault* Faults::find_by_message(Subject subject, const Symptom& symptom) {
  const auto found = std::ranges::find_if(faults_, [&](const Fault& fault) {
    return fault.subject == subject && fault.symptom == symptom && !symptom.gist.empty();
  });
  return found != faults_.end() ? &*found : nullptr;
}

bool Faults::has_one_like(const Fault& fault) const {
  return std::ranges::any_of(faults_,
                             [&](const Fault& one) { return one.folder != fault.folder && is_like(one, fault); });
}

void Faults::conclude(Fault& fault) {
  const std::uint64_t seed = fault.seeds.front();
  const std::size_t count = faults_.size();
  for (auto earlier = faults_.begin(); &*earlier != &fault;) {
    if (!is_like(*earlier, fault)) {
      ++earlier;
      continue;
    }
    // The one that needs less is the better report.
    if (std::pair(earlier->uses.size(), fault.reduced) <= std::pair(fault.uses.size(), earlier->reduced))
      std::swap(*earlier, fault);
    fault.seeds.insert(fault.seeds.end(), earlier->seeds.begin(), earlier->seeds.end());
    std::erase_if(fault.uses, [&](const std::string& used) { return !earlier->uses.contains(used); });
    move_into(earlier->folder, fault.folder);
    earlier = faults_.erase(earlier);
  }
  save(fault);
  const std::string start = faults_.size() == count ? "error: " + fault.symptom.sentence()
                                                    : fmt::format("seed {} has a known fault, which is now in", seed);
  print_message(fmt::format("{}\n  {}: {}", start, shell_word(fault.folder.string()), what_is_left(fault)));
}

void Faults::count_undecided(std::uint64_t seed, const std::string& reason) {
  static const std::regex particulars(R"(\d+(\.\d+)?)");
  undecided_[std::regex_replace(printable(reason), particulars, "N")].push_back(seed);
}

bool Faults::has_judged_any() const { return !runs_.empty(); }

std::string Faults::progress() const {
  const auto runs = [&](Subject subject) { return runs_.contains(subject) ? runs_.at(subject) : 0; };
  return fmt::format("{} and {} judged, {}", counted(runs(Subject::kernel), "kernel"),
                     counted(runs(Subject::host_program), "host program"),
                     faults_.empty() ? "no fault" : counted(faults_.size(), "fault"));
}

void Faults::print_summary() const {
  std::vector<std::pair<std::string, std::vector<std::uint64_t>>> reasons(undecided_.begin(), undecided_.end());
  std::ranges::sort(reasons, std::greater(), [](const auto& reason) { return reason.second.size(); });
  std::size_t count = 0;
  std::string text;
  for (std::size_t index = 0; index < reasons.size(); ++index) {
    const auto& [reason, seeds] = reasons[index];
    count += seeds.size();
    if (index < kMostReasons) text += fmt::format("\n  {}, first seed {}: {}", seeds.size(), seeds.front(), reason);
  }
  if (count != 0)
    print_message(fmt::format("warning: {} neither cleared nor blamed the driver{}", counted(count, "program"), text));
  text = fmt::format("on {}: {}", driver(), progress());
  for (const Fault& fault : faults_)
    text += fmt::format("\n  {}: {}; {}", shell_word(fault.folder.string()), what_is_left(fault),
                        counted(fault.seeds.size(), "seed"));
  print_message(text);
}

}  // namespace refcl::cli
