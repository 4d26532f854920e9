// Entry points that create programs and ask about them.
#include "runtime/core/program/program.hpp"

#include <fmt/format.h>

#include "icd/api/handles.hpp"
#include "icd/api/reply.hpp"
#include "runtime/exec/modules.hpp"

using namespace refcl;
using namespace refcl::api;

namespace {

// A length may count the terminator, and text ends at the first one.
std::string_view source_piece(const char* text, size_t length) {
  require_pointer(text, "an element of strings");
  return length == 0 ? std::string_view(text) : std::string_view(text, strnlen(text, length));
}

SharedModule restore_binary(const Device& device, const unsigned char* binary, size_t length) {
  require(binary != nullptr && length != 0, CL_INVALID_VALUE, "a binary is null or empty");
  compiler::Result result =
      CompilerUse()->restore(device.for_compiler(), {reinterpret_cast<const char*>(binary), length});
  require(result.module != nullptr, CL_INVALID_BINARY, "{}", result.log);
  return result.module;
}

std::vector<std::string> binaries_of(const Program& program) {
  std::vector<std::string> binaries;
  for (const Build& build : program.builds())
    binaries.push_back(build.module ? CompilerUse()->save(*build.module) : "");
  return binaries;
}

std::vector<size_t> binary_sizes(const Program& program) {
  std::vector<size_t> sizes;
  for (const std::string& binary : binaries_of(program)) sizes.push_back(binary.size());
  return sizes;
}

// The application passes in the addresses that the binaries go to.
void reply_with_binaries(const Reply& reply, const Program& program, void* value) {
  if (!reply.claim(program.devices().size() * sizeof(char*))) return;
  char** target = static_cast<char**>(value);
  for (const std::string& binary : binaries_of(program)) {
    if (*target != nullptr) binary.copy(*target, binary.size());
    ++target;
  }
}

std::vector<std::string> kernel_names(const Program& program) {
  for (const Build& build : program.builds()) {
    if (!build.loaded) continue;
    std::vector<std::string> names;
    for (const compiler::Kernel& kernel : build.loaded->kernels()) names.push_back(kernel.name);
    return names;
  }
  fail(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built successfully");
}

cl_program_binary_type binary_type(const SharedModule& module) {
  if (!module) return CL_PROGRAM_BINARY_TYPE_NONE;
  switch (module->kind) {
    case compiler::Module::Kind::object: return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
    case compiler::Module::Kind::library: return CL_PROGRAM_BINARY_TYPE_LIBRARY;
    case compiler::Module::Kind::executable: return CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  }
  return CL_PROGRAM_BINARY_TYPE_NONE;
}

}  // namespace

cl_program clCreateProgramWithSource(cl_context handle, cl_uint count, const char** strings, const size_t* lengths,
                                     cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&] {
    const Ref<Context> context = resolve<Context>(handle);
    require_nonempty_list(count, strings, "strings");
    std::string source;
    for (cl_uint i = 0; i < count; ++i) source += source_piece(strings[i], lengths != nullptr ? lengths[i] : 0);
    return publish(make_ref<Program>(context, std::move(source)));
  });
}

cl_program clCreateProgramWithBinary(cl_context handle, cl_uint count, const cl_device_id* device_handles,
                                     const size_t* lengths, const unsigned char** binaries, cl_int* statuses,
                                     cl_int* errcode_ret) {
  return create(__func__, errcode_ret, [&] {
    const Ref<Context> context = resolve<Context>(handle);
    require_nonempty_list(count, device_handles, "device_list");
    Devices devices;
    for (cl_device_id device : std::span(device_handles, count))
      devices.push_back(&resolve_device_in(*context, device));
    require_pointer(lengths, "lengths");
    require_pointer(binaries, "binaries");

    std::vector<SharedModule> modules(count);
    std::exception_ptr failure;
    for (cl_uint i = 0; i < count; ++i) {
      cl_int status = CL_SUCCESS;
      try {
        modules[i] = restore_binary(*devices[i], binaries[i], lengths[i]);
      } catch (const Error& error) {
        status = error.code();
        failure = std::current_exception();
      }
      if (statuses != nullptr) statuses[i] = status;
    }
    if (failure) std::rethrow_exception(failure);
    return publish(make_ref<Program>(context, std::move(devices), std::move(modules)));
  });
}

cl_int clRetainProgram(cl_program handle) { return retain(__func__, handle, Kind::program); }
cl_int clReleaseProgram(cl_program handle) { return release(__func__, handle, Kind::program); }

cl_int clGetProgramInfo(cl_program handle, cl_program_info name, size_t size, void* value, size_t* size_ret) {
  return call(__func__, [&] {
    const Ref<Program> program = resolve<Program>(handle);
    const Reply reply(name, size, value, size_ret);
    switch (name) {
      case CL_PROGRAM_REFERENCE_COUNT: return reply.with<cl_uint>(program->reference_count());
      case CL_PROGRAM_CONTEXT: return reply.with_handle<cl_context>(&program->context());
      case CL_PROGRAM_NUM_DEVICES: return reply.with<cl_uint>(static_cast<cl_uint>(program->devices().size()));
      case CL_PROGRAM_DEVICES: return reply.with_list<cl_device_id>(handles_of(program->devices()));
      case CL_PROGRAM_SOURCE: return reply.with_text(program->source().value_or(""));
      case CL_PROGRAM_IL: return reply.with_list<char>(program->il());
      case CL_PROGRAM_BINARY_SIZES: return reply.with_list<size_t>(binary_sizes(*program));
      case CL_PROGRAM_BINARIES: return reply_with_binaries(reply, *program, value);
      case CL_PROGRAM_NUM_KERNELS: return reply.with<size_t>(kernel_names(*program).size());
      case CL_PROGRAM_KERNEL_NAMES: return reply.with_text(fmt::format("{}", fmt::join(kernel_names(*program), ";")));
      case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
      case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: kernel_names(*program); return reply.with<cl_bool>(CL_FALSE);
      default: unknown_query(name);
    }
  });
}

cl_int clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name, size_t size,
                             void* value, size_t* size_ret) {
  return call(__func__, [&] {
    const Ref<Program> program = resolve<Program>(handle);
    const Build build = program->builds()[program->index_of(resolve_device(device))];
    const Reply reply(name, size, value, size_ret);
    switch (name) {
      case CL_PROGRAM_BUILD_STATUS: return reply.with<cl_build_status>(build.status);
      case CL_PROGRAM_BUILD_OPTIONS: return reply.with_text(build.options);
      case CL_PROGRAM_BUILD_LOG: return reply.with_text(build.log);
      case CL_PROGRAM_BINARY_TYPE: return reply.with<cl_program_binary_type>(binary_type(build.module));
      case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        return reply.with<size_t>(build.module ? build.module->global_variables_size : 0);
      default: unknown_query(name);
    }
  });
}
