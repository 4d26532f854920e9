// One command on its way into the trace: which memory it reaches, and the reading of that before and after.
#pragma once

#include "oracle/record/proxies.hpp"
#include "oracle/trace/writer.hpp"

namespace refcl::record {

// An operand with the memory behind it. Its offset and its box are in the store.
struct Use {
  static Use of(const Ref<Memory>& memory);
  static Use of_svm(Ref<Store> store, const void* pointer);
  static Use of_host(const Region& region);
  static Use of_value(const void* bytes, std::size_t size);

  trace::Operand operand;
  Ref<Store> store = nullptr;
  Ref<Memory> memory = nullptr;
  Region host = {};  // for memory that has no store
};

// What a block held when it was read after a command. That is true until the driver runs any other command, since a
// kernel may stray into memory that it was not given.
struct Reading {
  std::uint64_t storage;
  std::uint64_t offset;
  trace::Content content;
};

class Job {
 public:
  trace::Command command;
  std::vector<Use> uses;
  std::vector<Use> indirect;  // SVM that a kernel reaches through pointers

  // Under the recorder's lock: before it starts, once the driver has taken it, and when it has run.
  std::function<void(trace::Writer&, Job&)> complete_description;
  std::function<void(Job&)> when_accepted;
  std::function<void(bool has_succeeded)> when_run;

  // Both take their readings through a private queue of the device. What cannot be read becomes an obstacle.
  trace::Content record_before(trace::Writer& writer, const Queue& queue, const std::vector<Reading>& latest);
  trace::Content record_after(trace::Writer& writer, const Queue& queue, std::vector<Reading>& readings) const;

 private:
  void lay_out_blocks();
  trace::Content record(std::size_t block, trace::Writer& writer, const Queue& queue) const;

  std::vector<const Use*> owners_;  // by block: one of the uses that lie in it
};

}  // namespace refcl::record
