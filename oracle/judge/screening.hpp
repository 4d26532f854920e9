// The short way to the verdict `same`, for launches that cost much: vector code under the checker's screen, on memory
// that is kept from one launch to the next. Only the chunks that change are loaded and compared. At any doubt, the
// launch is judged in full.
#pragma once

#include <chrono>

#include "oracle/judge/reference.hpp"
#include "support/guarded.hpp"

namespace refcl::oracle {

// What the launches of each kernel have shown so far. All jobs share it.
class KernelRecords {
 public:
  struct Record {
    std::uint64_t full_checks = 0;
    std::chrono::duration<double> time = {};  // of those but the first, which also compiles the kernel
    bool was_same = true;                     // the latest launch
    bool is_steered = false;                  // another driver may write other bytes than refcl
  };

  Record of(const trace::Launch& launch) const;
  void add_full_check(const trace::Launch& launch, const Outcome& outcome, std::chrono::duration<double> time,
                      bool is_same);

 private:
  Guarded<std::map<std::pair<trace::Content, std::string>, Record>> records_;
};

// One job's.
class Screening {
 public:
  Screening(Devices& devices, const KernelRecords& records) : devices_(devices), records_(records) {}

  // What the launch does with each block, if it has no error and gives the very bits of the driver.
  std::optional<std::vector<Usage>> confirm(const trace::Reader& reader, const trace::Step& step,
                                            const std::vector<Runs>& blank);

 private:
  struct Resident {
    Owned<cl_mem> memory;
    Ref<Storage> storage;
    std::vector<std::uint64_t> chunks;  // the position in the trace of what each holds, or 0
    Runs blank;
    std::uint64_t last_use = 0;
  };
  // The device, the process, and the block's storage, offset and size.
  using Key = std::tuple<cl_device_id, std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t>;

  std::optional<std::vector<Usage>> run(ReplayDevice& device, const trace::Reader& reader, const trace::Step& step,
                                        const std::vector<Runs>& blank);
  Resident& load(const ReplayDevice& device, const trace::Reader& reader, const trace::Step& step, std::size_t index,
                 const Runs& blank);

  Devices& devices_;
  const KernelRecords& records_;
  std::map<Key, Resident> residents_;
  std::uint64_t launches_ = 0;
};

}  // namespace refcl::oracle
