// Entry points that build, compile and link. The work is done before they return, with or without a callback.
#include "icd/api/device.hpp"
#include "icd/api/handles.hpp"
#include "runtime/core/program/program.hpp"

using namespace refcl;
using namespace refcl::api;

namespace {

using BuildCallback = void(cl_program, void*);

// Those of the list, or with no list all that are allowed.
Devices chosen_devices(cl_uint count, const cl_device_id* handles, const Devices& allowed) {
  require_list(count, handles, "device_list");
  const Devices devices = resolve_devices(count, handles);
  for (const Device* device : devices) {
    require(std::ranges::count(allowed, device) != 0, CL_INVALID_DEVICE, "a device is not one of the program's");
  }
  return devices.empty() ? allowed : devices;
}

std::string text_of(const char* options) { return options != nullptr ? options : ""; }

std::vector<compiler::SourceFile> read_headers(const Context& context, cl_uint count, const cl_program* handles,
                                               const char** names) {
  require_list(count, handles, "input_headers");
  require_list(count, names, "header_include_names");
  std::vector<compiler::SourceFile> headers;
  for (cl_uint i = 0; i < count; ++i) {
    const Ref<Program> header = resolve_in<Program>(context, handles[i]);
    require(header->source().has_value(), CL_INVALID_OPERATION, "header {} has no source", i);
    require_pointer(names[i], "a header's name");
    headers.push_back({names[i], *header->source()});
  }
  return headers;
}

// What follows a step that has started, however it went.
void conclude(const Ref<Program>& program, bool succeeded, cl_int failure, BuildCallback* callback, void* user_data) {
  if (callback != nullptr) {
    program->context().engine().callbacks.post(
        [=] { call_back("build callback", [&] { callback(hand_out(*program), user_data); }); });
  }
  if (succeeded) return;
  const std::vector<Build> builds = program->builds();
  const auto failed = std::ranges::find(builds, CL_BUILD_ERROR, &Build::status);
  std::string_view log = failed != builds.end() ? std::string_view(failed->log) : "";
  if (log.ends_with('\n')) log.remove_suffix(1);
  fail(failure, "the build log says:\n{}", log);
}

}  // namespace

cl_int clBuildProgram(cl_program handle, cl_uint device_count, const cl_device_id* device_handles, const char* options,
                      BuildCallback* callback, void* user_data) {
  return call(__func__, [&] {
    const Ref<Program> program = resolve<Program>(handle);
    const Devices devices = chosen_devices(device_count, device_handles, program->devices());
    require_optional_callback(callback, user_data);
    conclude(program, program->build(devices, text_of(options)), CL_BUILD_PROGRAM_FAILURE, callback, user_data);
  });
}

cl_int clCompileProgram(cl_program handle, cl_uint device_count, const cl_device_id* device_handles,
                        const char* options, cl_uint header_count, const cl_program* header_handles,
                        const char** header_names, BuildCallback* callback, void* user_data) {
  return call(__func__, [&] {
    const Ref<Program> program = resolve<Program>(handle);
    const Devices devices = chosen_devices(device_count, device_handles, program->devices());
    // A program in SPIR-V ignores them.
    const auto headers = program->il().empty()
                             ? read_headers(program->context(), header_count, header_handles, header_names)
                             : std::vector<compiler::SourceFile>();
    require_optional_callback(callback, user_data);
    conclude(program, program->compile(devices, text_of(options), headers), CL_COMPILE_PROGRAM_FAILURE, callback,
             user_data);
  });
}

cl_program clLinkProgram(cl_context handle, cl_uint device_count, const cl_device_id* device_handles,
                         const char* options, cl_uint input_count, const cl_program* input_handles,
                         BuildCallback* callback, void* user_data, cl_int* errcode_ret) {
  cl_program linked = nullptr;  // a link that fails still returns a program, for its log
  create(__func__, errcode_ret, [&] {
    const Ref<Context> context = resolve<Context>(handle);
    const Devices devices = chosen_devices(device_count, device_handles, context->devices());
    require_nonempty_list(input_count, input_handles, "input_programs");
    std::vector<Ref<Program>> inputs;
    for (cl_program input : std::span(input_handles, input_count))
      inputs.push_back(resolve_in<Program>(*context, input));
    require_optional_callback(callback, user_data);
    const auto program = make_ref<Program>(context, devices);
    const bool succeeded = program->link(inputs, text_of(options));
    linked = publish(program);
    conclude(program, succeeded, CL_LINK_PROGRAM_FAILURE, callback, user_data);
    return linked;
  });
  return linked;
}
