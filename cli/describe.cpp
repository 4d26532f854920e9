// refcl-describe PLATFORM INDEX: prints that device as a profile, within what refcl can do.
#include <CL/cl.h>
#include <fmt/format.h>

#include <sstream>

#include "cli/profile/description.hpp"
#include "cli/support/text.hpp"
#include "runtime/core/image/format.hpp"
#include "runtime/profile/profile_text.hpp"
#include "support/exit_status.hpp"
#include "support/find_device.hpp"
#include "support/log.hpp"
#include "support/queries.hpp"

namespace refcl::cli {
namespace {

// Older drivers do not know newer queries, and none knows all vendors'.
template <class Function, class Handle>
void ask(DeviceReport& report, const Query& query, Function function, Handle handle) {
  using enum Query::Form;
  size_t size = 0;
  if (function(handle, query.id, 0, nullptr, &size) != CL_SUCCESS || report.has(query.id)) return;
  if (query.form == text) {
    report.texts[query.id] = trim(text_from(function, handle, query.id));
  } else if (query.id == CL_DEVICE_EXTENSIONS) {
    std::istringstream words(text_from(function, handle, query.id));
    report.names[query.id] = {std::istream_iterator<std::string>(words), {}};
  } else if (query.form == names || query.form == versions) {
    for (const cl_name_version& entry : list_from<cl_name_version>(function, handle, query.id)) {
      if (query.form == names) report.names[query.id].emplace_back(entry.name);
      if (query.form == versions) report.numbers[query.id].push_back(entry.version);
    }
  } else {
    report.numbers[query.id] =
        list_from<std::uint64_t>(function, handle, query.id);  // little-endian, so a cl_uint reads right
  }
}

void ask_for_formats(DeviceReport& report, cl_context context) {
  cl_uint count = 0;
  clGetSupportedImageFormats(context, CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D, 0, nullptr, &count);
  std::vector<cl_image_format> formats(count);
  if (count != 0)
    clGetSupportedImageFormats(context, CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D, count, formats.data(), nullptr);
  report.image_formats.emplace();
  for (const cl_image_format& format : formats) {
    if (is_implemented(format)) {
      report.image_formats->push_back(format);
    } else {
      const std::string name = name_of(format);
      report.left_out.push_back(
          "the image format " +
          (name.empty() ? fmt::format("{:#x} {:#x}", format.image_channel_order, format.image_channel_data_type)
                        : name));
    }
  }
}

void ask_a_kernel(DeviceReport& report, cl_context context, cl_device_id device) {
  const char* source = "kernel void k(global int* out) { out[get_global_id(0)] = 0; }";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 1, &device, "", nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, "k", nullptr);
  const size_t group =
      std::min(report.number(CL_DEVICE_MAX_WORK_GROUP_SIZE), report.number(CL_DEVICE_MAX_WORK_ITEM_SIZES));
  if (report.number(CL_DEVICE_MAX_NUM_SUB_GROUPS) != 0) {
    report.numbers[CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE] = {value_from<size_t>(
        clGetKernelSubGroupInfo, kernel, device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof group, &group)};
  }
  report.numbers[CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE] = {
      value_from<size_t>(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)};
  clReleaseKernel(kernel);
  clReleaseProgram(program);
}

DeviceReport report_of(cl_device_id device) {
  DeviceReport report;
  auto* const platform = value_from<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  for (const Query& query : query_table()) {
    if (query.name.starts_with("CL_PLATFORM_")) {
      ask(report, query, clGetPlatformInfo, platform);
    } else if (!query.name.starts_with("CL_KERNEL_")) {
      ask(report, query, clGetDeviceInfo, device);
    }
  }
  const std::unique_ptr<std::remove_pointer_t<cl_context>, cl_int (*)(cl_context)> context(
      clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr), clReleaseContext);
  if (!context)
    throw UsageError("the driver cannot create a context for {}; choose another device with --index",
                     report.text(CL_DEVICE_NAME));
  ask_for_formats(report, context.get());
  ask_a_kernel(report, context.get(), device);
  return report;
}

}  // namespace
}  // namespace refcl::cli

int main(int count, char** arguments) {
  using namespace refcl::cli;
  try {
    if (count != 3) throw refcl::UsageError("this program is a part of 'refcl profile'; use that");
    print_profile(report_of(refcl::find_device(arguments[1], std::stoul(arguments[2]))));
    return refcl::kSuccess;
  } catch (const std::exception& error) {
    refcl::print_message(fmt::format("error: {}", error.what()));
    return refcl::kWrongUsage;
  }
}
