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

bool has_blanks(const std::vector<Usage>& usage);

// That of a transfer, which needs no run to be known.
std::vector<Usage> usage_of_transfer(const trace::Command& command, const std::vector<Runs>& blank);

// Bytes of the block that the host has mapped.
Runs mapped_bytes(const trace::Block& block, bool for_writing_only);

// Its process, and its number there.
using StorageId = std::pair<std::uint64_t, std::uint64_t>;

// The bytes that nothing has written yet.
class BlankBytes {
 public:
  // By block, before the step.
  std::vector<Runs> of(const trace::Step& step) const;

  void add(const trace::Step& step, const std::vector<Usage>& usage);
  void forget(const std::vector<trace::Release>& releases);

 private:
  std::map<StorageId, Runs> written_;  // of the storages that began blank
};

class History {
 public:
  std::vector<Runs> blank_bytes(const trace::Step& step) const { return blank_.of(step); }

  // For each step in turn. Returns its races with earlier commands and with mappings. Of a command that was not run,
  // each block has an empty usage: it may have written anything, and nothing can be held against it.
  std::vector<check::Finding> add(const trace::Step& step, const std::vector<Usage>& usage);

 private:
  struct Access {
    StorageId storage;
    std::uint64_t turn;  // among the commands of its process
    std::string command;
    Usage usage;  // in the storage
  };

  void remember(Access access);

  std::map<std::uint64_t, std::uint64_t> turns_;  // by process
  BlankBytes blank_;
  std::deque<Access> accesses_;
  std::size_t runs_kept_ = 0;
};

}  // namespace refcl::oracle
