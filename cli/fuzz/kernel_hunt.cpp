// Random kernels: each is judged, and one that fails is matched with the known faults or else reduced.
#include "cli/fuzz/hunt.hpp"
#include "oracle/fuzz/kernels/generate.hpp"
#include "oracle/fuzz/kernels/launch.hpp"
#include "oracle/fuzz/kernels/pieces.hpp"
#include "oracle/fuzz/kernels/suspects.hpp"
#include "support/exit_status.hpp"
#include "support/log.hpp"
#include "support/words.hpp"

namespace refcl::cli {
namespace {

namespace fs = std::filesystem;
using fuzz::Kernel;
using oracle::Candidate;

constexpr Fault::Subject kSubject = Fault::Subject::kernel;
constexpr Seconds kJudgeLimit(300);

// A kernel that gets even a warning proves nothing.
Trial judge(const Hunt& hunt, const Candidate& candidate, const fs::path& folder, Seconds limit) {
  const Trial trial = hunt.trials.run(candidate, nullptr, folder, {kJudgeLimit, limit, kJudgeLimit});
  return trial.survey.warnings == 0 ? trial : Trial{"the checker or the compiler warns of it"};
}

Trial judge(const Hunt& hunt, const Kernel& kernel, const fs::path& folder) {
  return judge(hunt, launch_of(kernel, hunt.target.device), folder, hunt.limit);
}

bool may_have(const Kernel& kernel, const Fault& fault) {
  return fault.subject == kSubject && !fault.uses.empty() &&
         std::ranges::includes(fuzz::suspects_in(kernel.source()), fault.uses);
}

class Investigation {
 public:
  Investigation(const Hunt& hunt, std::uint64_t seed, Kernel kernel, Trial trial)
      : hunt_(hunt), seed_(seed), kernel_(std::move(kernel)), trial_(std::move(trial)) {}

  void run() {
    if (!trial_.is_right && !trial_.shows_fault()) return hunt_.faults.count_undecided(seed_, trial_.objection);
    if (trial_.is_right || is_known()) return hunt_.faults.count_run(kSubject);
    const Candidate launch = launch_of(kernel_, hunt_.target.device);
    const Trial again = judge(hunt_, launch, folder_ / "again", hunt_.long_limit());
    if (again.symptom != trial_.symptom) {
      if (trial_.symptom.kind == Symptom::Kind::hang && again.is_right) return hunt_.faults.count_run(kSubject);
      return hunt_.faults.count_undecided(seed_,
                                          fmt::format("a kernel's {} did not come again", trial_.symptom.name()));
    }
    hunt_.faults.count_run(kSubject);
    report(launch, again);
  }

 private:
  // It has a known fault if it runs right without what that one uses. If it still fails, the rest is of interest.
  bool is_known() {
    for (Fault& fault : hunt_.faults.all()) {
      if (Fault* same = hunt_.faults.find_by_message(kSubject, trial_.symptom)) return add_to(*same);
      if (!may_have(kernel_, fault)) continue;
      Kernel rest = without(kernel_, fault.uses);
      const Trial trial = judge(hunt_, rest, folder_ / "rest");
      if (trial.is_right) return add_to(fault);
      if (trial.shows_fault()) std::tie(kernel_, trial_) = std::tie(rest, trial);
    }
    Fault* same = hunt_.faults.find_by_message(kSubject, trial_.symptom);
    return same != nullptr && add_to(*same);
  }

  bool add_to(Fault& fault) const {
    hunt_.faults.add_seed(fault, seed_);
    return true;
  }

  // The generator's own pieces go first. They are few, and what is left is often enough to show a known fault.
  Fault::Reduced reduce(Reducer& reducer, Fault fault) const try {
    Kernel simpler = kernel_;
    fuzz::shrink(kernel_.text, [&](const std::string& text) {
      simpler.text = text;
      return reducer.take(launch_of(simpler, hunt_.target.device));
    });
    fault.reduced = Fault::Reduced::partly;
    fault.uses = fuzz::essence_of(reducer.best().source());
    if (hunt_.faults.has_one_like(fault)) return Fault::Reduced::partly;
    reducer.run();
    return Fault::Reduced::fully;
  } catch (const OutOfTime&) {
    return Fault::Reduced::partly;
  }

  // The folder is written before the reduction too, in case that is interrupted.
  void report(const Candidate& launch, const Trial& trial) const {
    Reducer reducer(hunt_.trials, folder_ / "reducer", launch, trial, hunt_.jobs, hunt_.reduction_deadline());
    Fault& fault = hunt_.faults.add(kSubject, trial.symptom, seed_);
    ResultFolder result(fault.folder);
    const auto save = [&] {
      fault.size = counted(reducer.best().lines(), "line");
      hunt_.faults.save(fault);
      reducer.save(result);
    };
    save();
    if (hunt_.may_reduce(trial.symptom)) {
      print_message(fmt::format("seed {}: reducing a kernel's {}", seed_, trial.symptom.name()));
      const Fault::Reduced reduced = reduce(reducer, fault);
      if (const Trial last = judge(hunt_, reducer.best(), folder_ / "last", hunt_.long_limit());
          last.symptom == trial.symptom) {
        fault.symptom = last.symptom;
        fault.reduced = reduced;
        fault.uses = fuzz::essence_of(reducer.best().source());
        save();
      }
    }
    hunt_.faults.conclude(fault);
  }

  const Hunt& hunt_;
  const std::uint64_t seed_;
  const fs::path folder_ = hunt_.scratch / "kernel";
  Kernel kernel_;
  Trial trial_;
};

}  // namespace

FollowUp try_kernel(const Hunt& hunt, std::uint64_t seed, const std::list<Fault>& known, const fs::path& folder) {
  Kernel kernel = fuzz::generate_kernel(seed, hunt.target);
  // A known hang would cost the whole limit each time.
  for (const Fault& fault : known) {
    if (fault.symptom.kind == Symptom::Kind::hang && may_have(kernel, fault)) kernel = without(kernel, fault.uses);
  }
  return [&hunt, seed, kernel, trial = judge(hunt, kernel, folder)] { Investigation(hunt, seed, kernel, trial).run(); };
}

void require_working_compiler(const Hunt& hunt) {
  const Kernel trivial = {"trivial",
                          fmt::format("kernel void trivial({}) {{ out[0] = 1; }}", fuzz::kParameters),
                          "",
                          {{1}, {1}, {0}},
                          {{.kind = fuzz::Argument::Kind::buffer,
                            .name = "out",
                            .declared_as = "global int*",
                            .scalar = "int",
                            .is_output = true}}};
  const Trial trial = judge(hunt, launch_of(trivial, hunt.target.device), hunt.scratch / "kernel", hunt.long_limit());
  if (trial.is_right) return;
  throw UsageError(
      "even a trivial kernel fails on {}: {}\n  see that the driver is installed completely, or try --only hosts",
      hunt.faults.driver(), trial.shows_fault() ? trial.symptom.sentence() : printable(trial.objection));
}

}  // namespace refcl::cli
