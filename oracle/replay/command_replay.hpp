// One run of one command of a trace, on memory of its own. All failures are trace::Obstacle.
#pragma once

#include "oracle/replay/outputs.hpp"
#include "oracle/replay/replay_device.hpp"

namespace refcl::oracle {

// One side of a transfer, in the terms of the API: bytes for a buffer, and pixels for an image.
struct Side {
  explicit Side(const trace::Operand& operand);

  trace::Sizes origin = {};
  trace::Sizes region = {};
};

// A buffer or an image for the block. `host_flag` says what `bytes` is for, and is 0 if that is null.
Owned<cl_mem> make_memory(cl_context context, const trace::Block& block, cl_mem_flags host_flag, const char* bytes);

class CommandReplay {
 public:
  // Makes the command's memory, with the bytes of `before`. `program` is null for a transfer.
  CommandReplay(const ReplayDevice& replay_device, const trace::Command& command, cl_program program,
                const trace::Snapshot& before);

  // A launch without SVM, on memory that is there already.
  CommandReplay(const ReplayDevice& replay_device, const trace::Command& command, cl_program program,
                const std::vector<Owned<cl_mem>>& memory);

  // A cl_mem, or the address of SVM or of the host's memory.
  void* handle_of(std::size_t block) const { return blocks_[block].get(); }
  cl_kernel kernel() const { return kernel_.get(); }

  // As far as the driver tells.
  std::vector<Parameter> parameters() const;

  // `local` stands in for the launch's own local size. Returns a launch's event.
  Owned<cl_event> run(const trace::Sizes& local);

  trace::Snapshot results() const;

 private:
  std::shared_ptr<void> make_block(const trace::Block& block, const std::string& bytes) const;
  Owned<cl_mem> make_view(const trace::Operand& operand) const;
  void relocate(std::string& bytes, bool is_inward) const;
  void make_operands(cl_program program);
  void set_arguments();
  void transfer();
  void transfer_through_mapping();
  char* address_of(const trace::Operand& operand) const;

  const ReplayDevice& device_;
  const trace::Command& command_;
  std::vector<std::shared_ptr<void>> blocks_;
  std::vector<std::size_t> svm_blocks_;  // of a launch
  std::vector<Owned<cl_mem>> views_;     // by operand
  std::vector<Owned<cl_sampler>> samplers_;
  Owned<cl_kernel> kernel_;
};

}  // namespace refcl::oracle
