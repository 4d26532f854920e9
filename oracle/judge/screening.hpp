// The short way to the verdicts `same` and `allowed-difference`, for launches that cost much: vector code under the
// checker's screen, on memory that is kept from one launch to the next. Only the chunks that change are loaded and
// compared. At any doubt, the launch is judged in full.
#pragma once

#include <chrono>

#include "oracle/judge/investigation.hpp"
#include "support/guarded.hpp"

namespace refcl::oracle {

// What the launches of each kernel have shown so far. All jobs share it.
class KernelRecords {
 public:
  struct Record {
    std::uint64_t full_checks = 0;
    std::chrono::duration<double> time = {};  // of those
    bool is_steered = false;                  // another driver may write other bytes than refcl
    bool has_error = false;                   // at the latest
    std::uint64_t screenings = 0;
    std::uint64_t vain_screenings = 0;
  };

  Record of(const trace::Launch& launch) const;
  void add_full_check(const trace::Launch& launch, const Outcome& outcome);
  void add_screening(const trace::Launch& launch, bool was_in_vain);

 private:
  void change(const trace::Launch& launch, const std::function<void(Record&)>& action);

  Guarded<std::map<std::pair<trace::Content, std::string>, Record>> records_;
};

// One job's.
class Screening {
 public:
  struct Result {
    std::vector<Usage> usage;
    Investigation investigation = {};  // it allows all
  };

  Screening(const trace::Reader& reader, Devices& devices, Reference& reference, KernelRecords& records,
            const Tolerance& tolerance)
      : reader_(reader), devices_(devices), reference_(reference), records_(records), tolerance_(tolerance) {}

  std::optional<Result> confirm(const trace::Step& step, const std::vector<Runs>& blank);

 private:
  struct Resident {
    Owned<cl_mem> memory;
    Ref<Storage> storage;
    Mirror mirror;
    Runs blank;
    std::unique_ptr<SharedMirror> for_experiments = nullptr;
    std::uint64_t last_use = 0;
  };
  // The device, the process, and the block's storage, offset and size.
  using Key = std::tuple<cl_device_id, std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t>;

  std::optional<Result> run(const trace::Step& step, const std::vector<Runs>& blank);
  Resident& load(const ReplayDevice& device, const trace::Step& step, std::size_t index, const Runs& blank);
  Investigation explain(const trace::Step& step, const std::vector<Resident*>& residents,
                        const std::vector<Runs>& changed, Outcome outcome);

  const trace::Reader& reader_;
  Devices& devices_;
  Reference& reference_;
  KernelRecords& records_;
  const Tolerance tolerance_;
  std::map<Key, Resident> residents_;
  std::uint64_t launches_ = 0;
};

}  // namespace refcl::oracle
