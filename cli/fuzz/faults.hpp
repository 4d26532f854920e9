// The faults that a hunt has found, each with a folder, and the count of what it has run.
#pragma once

#include <filesystem>
#include <list>
#include <map>
#include <set>

#include "cli/reduce/symptom.hpp"
#include "oracle/trace/model.hpp"

namespace refcl::cli {

struct Fault {
  enum class Subject { kernel, host_program };
  enum class Reduced { no, partly, fully };

  Subject subject;
  Symptom symptom;
  std::vector<std::uint64_t> seeds;  // the first is the one in the folder
  std::filesystem::path folder;
  Reduced reduced = Reduced::no;
  std::string size = {};
  std::set<std::string> uses = {};  // its suspects or traits, once it is reduced
};

class Faults {
 public:
  Faults(std::filesystem::path folder, trace::Device device) : folder_(std::move(folder)), device_(std::move(device)) {}

  const std::list<Fault>& all() const { return faults_; }
  std::list<Fault>& all() { return faults_; }
  std::string driver() const;

  // Makes a new folder for it.
  Fault& add(Fault::Subject subject, const Symptom& symptom, std::uint64_t seed);
  // Writes its report.txt. Throws UsageError.
  void save(const Fault& fault) const;
  void add_seed(Fault& fault, std::uint64_t seed) const;

  // An earlier one whose message is the same. A message tells a fault without a reduction.
  Fault* find_by_message(Fault::Subject subject, const Symptom& symptom);
  // Whether one before the latest fault is the same, as far as that has been reduced.
  bool has_one_like(const Fault& fault) const;
  // After the reduction of the latest fault: merges it with the earlier ones that are like it.
  void conclude(Fault& fault);

  void count_run(Fault::Subject subject, std::uint64_t programs = 1) { runs_[subject] += programs; }
  // The driver is neither cleared nor blamed.
  void count_undecided(std::uint64_t seed, const std::string& reason);

  bool has_judged_any() const;
  std::string progress() const;
  void print_summary() const;

 private:
  const std::filesystem::path folder_;
  const trace::Device device_;
  std::list<Fault> faults_;
  std::map<Fault::Subject, std::uint64_t> runs_;
  std::map<std::string, std::vector<std::uint64_t>> undecided_;  // seeds, by the reason
};

// Throws UsageError.
void write_file(const std::filesystem::path& path, std::string_view text);

}  // namespace refcl::cli
