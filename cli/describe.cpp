// refcl-describe PLATFORM INDEX: prints that device as a profile, within what refcl can do.
#include <CL/cl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <sstream>

#include "runtime/core/image/format.hpp"
#include "runtime/profile/profile_text.hpp"
#include "support/exit_status.hpp"
#include "support/find_device.hpp"
#include "support/log.hpp"
#include "support/queries.hpp"

namespace refcl::cli {
namespace {

class Description {
 public:
  explicit Description(cl_device_id device) : device_(device) {
    read_identity();
    read_limits();
    read_language();
    read_capabilities();
    const std::unique_ptr<std::remove_pointer_t<cl_context>, cl_int (*)(cl_context)> context(
        clCreateContext(nullptr, 1, &device_, nullptr, nullptr, nullptr), clReleaseContext);
    if (!context)
      throw UsageError("the driver cannot create a context for {}; choose another device with --index", profile_.name);
    read_formats(context.get());
    read_sub_group_size(context.get());
    make_consistent(profile_);
  }

  std::string text() const {
    std::vector<std::string> comments = {
        fmt::format("{}: {}, driver {}", profile_.name, text(CL_DEVICE_VERSION), text(CL_DRIVER_VERSION))};
    if (!left_out_.empty()) comments.emplace_back("Left out, because refcl cannot do it:");
    for (const std::string& entry : left_out_) comments.push_back("  " + entry);
    return to_text(profile_, comments);
  }

 private:
  // Empty if the driver does not know the query, as older ones do not know newer ones.
  template <class T>
  std::vector<T> list(cl_device_info name) const {
    return list_from<T>(clGetDeviceInfo, device_, name);
  }
  std::string text(cl_device_info name) const { return text_from(clGetDeviceInfo, device_, name); }
  std::uint64_t number(cl_device_info name) const {
    const std::vector<std::uint64_t> words = list<std::uint64_t>(name);  // little-endian, so a cl_uint reads right
    return words.empty() ? 0 : words.front();
  }

  void read_identity() {
    profile_.name = text(CL_DEVICE_NAME);
    profile_.vendor = text(CL_DEVICE_VENDOR);
    const cl_device_type type = number(CL_DEVICE_TYPE);
    profile_.type = (type & CL_DEVICE_TYPE_GPU) != 0   ? CL_DEVICE_TYPE_GPU
                    : (type & CL_DEVICE_TYPE_CPU) != 0 ? CL_DEVICE_TYPE_CPU
                                                       : CL_DEVICE_TYPE_ACCELERATOR;
    const std::string version = text(CL_DEVICE_VERSION);
    profile_.version = version.starts_with("OpenCL 1.") ? 120 : 300;
    if (!version.starts_with("OpenCL 1.2") && !version.starts_with("OpenCL 3.0"))
      left_out_.push_back("the version " + version);
  }

  std::uint64_t within(std::string_view key, std::uint64_t value, std::uint64_t least, std::uint64_t most) {
    const std::uint64_t kept = std::clamp(value, least, most);
    if (kept != value) left_out_.push_back(fmt::format("{} of {}; it is {} here", key, value, kept));
    return kept;
  }

  void read_limits() {
    for (const Limit& limit : limit_table())
      profile_.*limit.field = within(limit.key, number(limit.query), limit.least, limit.most);
    std::vector<size_t> sizes = list<size_t>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
    sizes.resize(3, 1);
    std::ranges::copy(sizes, profile_.max_work_item_sizes.begin());
  }

  std::vector<std::string> those_of_refcl(const std::vector<std::string>& names, const std::vector<std::string>& all) {
    std::vector<std::string> kept;
    for (const std::string& name : names) {
      std::vector<std::string>& list = std::ranges::count(all, name) != 0 ? kept : left_out_;
      if (std::ranges::count(list, name) == 0) list.push_back(name);  // some drivers name a feature twice
    }
    return kept;
  }

  void read_language() {
    std::istringstream words(text(CL_DEVICE_EXTENSIONS));
    profile_.extensions = those_of_refcl({std::istream_iterator<std::string>(words), {}}, everything_.extensions);

    std::vector<std::string> features;
    for (const cl_name_version& feature : list<cl_name_version>(CL_DEVICE_OPENCL_C_FEATURES))
      features.emplace_back(feature.name);
    const bool is_2_x = text(CL_DEVICE_OPENCL_C_VERSION).starts_with("OpenCL C 2.");
    if (features.empty()) features = features_before_3_0(is_2_x);
    profile_.opencl_c_features = those_of_refcl(features, everything_.opencl_c_features);

    profile_.opencl_c_all_versions = {100, 110, 120};
    const auto is_2_0 = [](const cl_name_version& entry) { return CL_VERSION_MAJOR(entry.version) == 2; };
    if (is_2_x || std::ranges::any_of(list<cl_name_version>(CL_DEVICE_OPENCL_C_ALL_VERSIONS), is_2_0))
      profile_.opencl_c_all_versions.push_back(200);
    profile_.opencl_c_all_versions.push_back(300);
  }

  // What OpenCL 3.0 calls features, older devices have by their version or by other queries.
  std::vector<std::string> features_before_3_0(bool is_2_x) const {
    std::vector<std::string> features = is_2_x
                                            ? everything_.opencl_c_features
                                            : std::vector<std::string>{"__opencl_c_3d_image_writes", "__opencl_c_fp64",
                                                                       "__opencl_c_images", "__opencl_c_int64"};
    if (number(CL_DEVICE_IMAGE_SUPPORT) == 0) std::erase(features, "__opencl_c_images");
    if (text(CL_DEVICE_EXTENSIONS).find("cl_khr_subgroups") == std::string::npos)
      std::erase(features, "__opencl_c_subgroups");
    return features;
  }

  void read_capabilities() {
    profile_.host_unified_memory = number(CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
    profile_.non_uniform_work_group_support =
        number(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT) != 0 || text(CL_DEVICE_VERSION).starts_with("OpenCL 2.");
    profile_.out_of_order_queues =
        (number(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
    profile_.native_kernels = (number(CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL) != 0;
    profile_.svm_capabilities = number(CL_DEVICE_SVM_CAPABILITIES) & everything_.svm_capabilities;
    const auto note = [&](bool has, const char* what) {
      if (has) left_out_.emplace_back(what);
    };
    note((number(CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0, "system SVM");
    note(number(CL_DEVICE_MAX_PIPE_ARGS) != 0, "pipes");
    note(number(CL_DEVICE_MAX_ON_DEVICE_QUEUES) != 0, "device-side enqueue");
    note(number(CL_DEVICE_PARTITION_MAX_SUB_DEVICES) > 1, "sub-devices");
    note(!text(CL_DEVICE_IL_VERSION).empty(), "programs in an intermediate language");
    note(!text(CL_DEVICE_BUILT_IN_KERNELS).empty(), "built-in kernels");
    note(number(CL_DEVICE_ADDRESS_BITS) != 64, "addresses of 32 bits");
    note((number(CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_DENORM) == 0, "flushing denormals to zero");
  }

  void read_formats(cl_context context) {
    cl_uint count = 0;
    clGetSupportedImageFormats(context, CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D, 0, nullptr, &count);
    std::vector<cl_image_format> formats(count);
    if (count != 0)
      clGetSupportedImageFormats(context, CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D, count, formats.data(), nullptr);
    profile_.image_formats.emplace();
    for (const cl_image_format& format : formats) {
      if (is_implemented(format)) {
        profile_.image_formats->push_back(format);
      } else {
        const std::string name = name_of(format);
        left_out_.push_back("the image format " + (name.empty() ? fmt::format("{:#x} {:#x}", format.image_channel_order,
                                                                              format.image_channel_data_type)
                                                                : name));
      }
    }
  }

  // No query of the device gives it, so a kernel is asked. Without sub-groups it is the width that the device prefers.
  void read_sub_group_size(cl_context context) {
    const char* source = "kernel void k(global int* out) { out[get_global_id(0)] = 0; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    clBuildProgram(program, 1, &device_, "", nullptr, nullptr);
    cl_kernel kernel = clCreateKernel(program, "k", nullptr);
    size_t size = 1;
    const size_t group = std::min(profile_.max_work_group_size, profile_.max_work_item_sizes[0]);
    if (number(CL_DEVICE_MAX_NUM_SUB_GROUPS) == 0 ||
        clGetKernelSubGroupInfo(kernel, device_, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof group, &group,
                                sizeof size, &size, nullptr) != CL_SUCCESS) {
      clGetKernelWorkGroupInfo(kernel, device_, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof size, &size,
                               nullptr);
    }
    profile_.sub_group_size = static_cast<unsigned>(within("sub_group_size", size, 1, kMaxSubGroupSize));
    clReleaseKernel(kernel);
    clReleaseProgram(program);
  }

  cl_device_id device_;
  const Profile everything_ = load_profile("cpu");
  Profile profile_;
  std::vector<std::string> left_out_;
};

}  // namespace
}  // namespace refcl::cli

int main(int count, char** arguments) {
  using namespace refcl::cli;
  try {
    if (count != 3) throw refcl::UsageError("this program is a part of 'refcl profile'; use that");
    const std::string text = Description(refcl::find_device(arguments[1], std::stoul(arguments[2]))).text();
    if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0)
      throw refcl::UsageError("cannot write the profile: {}; send standard output to another file",
                              std::strerror(errno));
    return refcl::kSuccess;
  } catch (const std::exception& error) {
    refcl::print_message(fmt::format("error: {}", error.what()));
    return refcl::kWrongUsage;
  }
}
