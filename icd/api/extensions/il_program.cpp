// Programs in SPIR-V: cl_khr_il_program, and the same in the core API, with specialization constants.
#include <CL/cl_ext.h>

#include "icd/api/extensions/extension_function.hpp"
#include "icd/api/handles.hpp"
#include "runtime/core/program/program.hpp"

using namespace refcl;
using namespace refcl::api;

namespace {

void require_il_support(const Devices& devices) {
  const auto takes_il = [](const Device* device) { return device->profile().has_extension("cl_khr_il_program"); };
  require(std::ranges::any_of(devices, takes_il), CL_INVALID_OPERATION, "no device takes an intermediate language");
}

cl_program make_program(cl_context handle, const void* il, size_t length) {
  const Ref<Context> context = resolve<Context>(handle);
  require_il_support(context->devices());
  require(il != nullptr && length != 0, CL_INVALID_VALUE, "il is null, or length is 0");
  return publish(make_ref<Program>(context, compiler::IlProgram{.bytes = {static_cast<const char*>(il), length}}));
}

}  // namespace

cl_program clCreateProgramWithIL(cl_context context, const void* il, size_t length, cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&] { return make_program(context, il, length); });
}

cl_program clCreateProgramWithILKHR(cl_context context, const void* il, size_t length, cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&] { return make_program(context, il, length); });
}
REFCL_EXTENSION_FUNCTION(clCreateProgramWithILKHR);

cl_int clSetProgramSpecializationConstant(cl_program handle, cl_uint id, size_t size, const void* value) {
  return call(__func__, [&] {
    const Ref<Program> program = resolve<Program>(handle);
    require_il_support(program->devices());
    program->specialize(id, size, value);
  });
}
