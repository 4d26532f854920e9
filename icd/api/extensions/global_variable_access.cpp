// Intel's copies to and from a variable at program scope, behind SYCL's device_global. They belong to no published
// extension. DPC++ looks them up by name, and needs USM for such a variable too.
#include "icd/api/extensions/extension_function.hpp"
#include "icd/api/pointers.hpp"
#include "runtime/core/commands/variable_copy.hpp"
#include "support/extensions.hpp"

using namespace refcl;
using namespace refcl::api;

namespace {

void enqueue_variable_copy(const Enqueue& enqueue, cl_command_type type, cl_program handle, const char* name,
                           cl_bool blocking, size_t size, size_t offset, const void* pointer) {
  require_extension(enqueue.device(), kUsmExtension);
  const Ref<Program> program = resolve_in<Program>(enqueue.context(), handle);
  const std::shared_ptr<LoadedModule> loaded = program->builds()[program->index_of(enqueue.device())].loaded;
  require(loaded != nullptr, CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built for the queue's device");
  require(name != nullptr, CL_INVALID_VALUE, "name is null");
  const abi::HostVariable* variable = loaded->host_variable(name);
  require(variable != nullptr, CL_INVALID_ARG_VALUE, "the program has no variable that the host knows as '{}'", name);
  require(offset <= variable->size && size <= variable->size - offset, CL_INVALID_VALUE,
          "{} bytes at offset {} reach beyond variable '{}', which has {}", size, offset, name, variable->size);
  const VariableUse use = {loaded->storage_of_variable(variable->address, variable->size), offset, size,
                           type == kWriteVariableCommand};
  enqueue.submit(type, std::make_unique<VariableCopy>(loaded, use, bytes_at(enqueue, pointer, size)), blocking);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): no header declares them
extern "C" cl_int clEnqueueReadGlobalVariableINTEL(cl_command_queue queue, cl_program program, const char* name,
                                                   cl_bool blocking, size_t size, size_t offset, void* target,
                                                   cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return call(__func__, [&] {
    enqueue_variable_copy({queue, wait_count, wait_list, event}, kReadVariableCommand, program, name, blocking, size,
                          offset, target);
  });
}
REFCL_FUNCTION_BESIDE(kUsmExtension, clEnqueueReadGlobalVariableINTEL);

extern "C" cl_int clEnqueueWriteGlobalVariableINTEL(cl_command_queue queue, cl_program program, const char* name,
                                                    cl_bool blocking, size_t size, size_t offset, const void* source,
                                                    cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return call(__func__, [&] {
    enqueue_variable_copy({queue, wait_count, wait_list, event}, kWriteVariableCommand, program, name, blocking, size,
                          offset, source);
  });
}
REFCL_FUNCTION_BESIDE(kUsmExtension, clEnqueueWriteGlobalVariableINTEL);
// NOLINTEND(readability-identifier-naming)
