// A device of any driver, with the programs of a trace built for it. All failures are trace::Obstacle.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "oracle/trace/reader.hpp"

namespace refcl::oracle {

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

// Memory or threads have run out, so another try may succeed.
struct Shortage : trace::Obstacle {
  using Obstacle::Obstacle;
};

bool is_shortage(cl_int code);

void require_success(cl_int code, std::string_view function);

// Calls a function whose last parameter is the place for its code.
template <class Handle, class Create, class... Arguments>
Owned<Handle> own(cl_int (*release)(Handle), std::string_view function, Create create, Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  Handle handle = create(arguments..., &code);
  require_success(code, function);
  return {handle, release};
}

#define REFCL_CALL(function, ...) require_success(function(__VA_ARGS__), #function)
#define REFCL_CREATE(Type, function, ...) own(clRelease##Type, #function, function, __VA_ARGS__)

struct Executable {
  Owned<cl_program> program;
  trace::Program recipe;       // as it was built here
  std::string note;            // what is different from the recorded build, if that matters
  bool has_variables = false;  // at program scope, which a trace does not hold
  std::uint64_t launches = 0;  // counted only if it has any
};

class ReplayDevice {
 public:
  // With `imitates`, a source sees the macros that the recorded driver predefined, if it builds with them.
  ReplayDevice(cl_device_id device, bool imitates, cl_command_queue_properties queue_properties = 0);

  // For another thread: the same context and programs, with a queue of its own.
  ReplayDevice with_own_queue() const;

  cl_device_id handle() const { return device_; }
  cl_context context() const { return context_.get(); }
  cl_command_queue queue() const { return queue_.get(); }

  std::shared_ptr<Executable> executable(const trace::Reader& reader, const trace::Step& step);

  // The next use of the step's program finds its variables as they began.
  void forget(const trace::Step& step);

 private:
  struct Programs;

  Executable build(const trace::Program& program, const trace::Device& recorded) const;
  Owned<cl_program> build_as_it_is(const trace::Program& program) const;
  Owned<cl_program> create(const trace::Unit& unit) const;
  void require_built(cl_int code, cl_program program) const;

  cl_device_id device_;
  const bool imitates_;
  const Owned<cl_context> context_;
  Owned<cl_command_queue> queue_;
  const std::shared_ptr<Programs> programs_;
};

}  // namespace refcl::oracle
