// What the judge remembers of earlier commands: the bytes that they used, and those that have been written at all.
#pragma once

#include <deque>
#include <map>

#include "oracle/judge/runs.hpp"
#include "oracle/trace/reader.hpp"
#include "support/findings/finding.hpp"

namespace refcl::oracle {

// What a command did with one of its blocks. Offsets are in the block.
struct Usage {
  Runs read;
  Runs written;
  Runs atomic;
  Runs blank;  // afterwards: bytes without a value, since nothing has written them
};

// That of a transfer, which needs no run to be known.
std::vector<Usage> usage_of_transfer(const trace::Command& command, const std::vector<Runs>& blank);

// Bytes of the block that the host has mapped.
Runs mapped_bytes(const trace::Block& block, bool for_writing_only);

class History {
 public:
  // By block, before the step.
  std::vector<Runs> blank_bytes(const trace::Step& step) const;

  // Each step in turn is given to one of these. The first returns its races with earlier commands and with mappings.
  std::vector<check::Finding> add(const trace::Step& step, const std::vector<Usage>& usage);
  void add_unknown(const trace::Step& step);

 private:
  using Storage = std::pair<std::uint64_t, std::uint64_t>;  // its process, and its number there

  struct Access {
    Storage storage;
    std::uint64_t turn;  // among the commands of its process
    std::string command;
    Usage usage;  // in the storage
  };

  void remember(Access access);

  std::map<std::uint64_t, std::uint64_t> turns_;  // by process
  std::map<Storage, Runs> written_;               // of those that began blank
  std::deque<Access> accesses_;
  std::size_t runs_kept_ = 0;
};

}  // namespace refcl::oracle
