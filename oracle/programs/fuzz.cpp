// refcl-fuzz: the work of `refcl fuzz` that needs the driver loaded.
//
//   refcl-fuzz PLATFORM DEVICE FILE          writes the device's Target to the file
//   refcl-fuzz PLATFORM DEVICE FILE ROUNDS   plays each of the file's scripts that often; each round begins by adding a
//                                            byte to FILE.progress
#include <chrono>
#include <ctime>
#include <fstream>
#include <sstream>

#include "oracle/fuzz/graphs/play.hpp"
#include "oracle/fuzz/target.hpp"
#include "oracle/trace/encoding.hpp"
#include "support/find_device.hpp"
#include "support/log.hpp"
#include "support/text_file.hpp"
#include "support/words.hpp"

namespace refcl::fuzz {
namespace {

// Chooses the newest language, and lists its features as OpenCL C 3.0 names them.
void add_language(Target& target, cl_device_id device) {
  std::istringstream extensions(text_from(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS));
  std::vector<std::string>& features = target.features;
  features.assign(std::istream_iterator<std::string>(extensions), {});
  const auto versions = list_from<cl_name_version>(clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_ALL_VERSIONS);
  const std::string version = text_from(clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_VERSION);
  if (std::ranges::count(versions, CL_MAKE_VERSION(3, 0, 0), &cl_name_version::version) != 0) {
    for (const auto& feature : list_from<cl_name_version>(clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_FEATURES))
      features.emplace_back(feature.name);
    target.has_non_uniform_groups =
        value_from<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT) != 0;
    return;
  }
  if (version < "OpenCL C 1.2") target.obstacle = "its OpenCL C is older than 1.2";
  target.language = version >= "OpenCL C 2.0" ? "CL2.0" : "CL1.2";
  target.has_non_uniform_groups = target.has_c2_functions();
  if (target.is_full_profile || target.offers("cles_khr_int64")) features.emplace_back("__opencl_c_int64");
  if (value_from<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_IMAGE_SUPPORT) != 0)
    features.emplace_back("__opencl_c_images");
  if (!target.has_c2_functions()) return;
  if (target.offers("cl_khr_subgroups")) features.emplace_back("__opencl_c_subgroups");
  features.insert(features.end(), {"__opencl_c_generic_address_space", "__opencl_c_work_group_collective_functions",
                                   "__opencl_c_atomic_scope_device"});
}

Target target_of(const std::string& platform, cl_device_id device) {
  const auto number = [&](cl_device_info name) { return value_from<std::uint64_t>(clGetDeviceInfo, device, name); };
  const auto has = [&](cl_device_info name, cl_bitfield bits) { return (number(name) & bits) == bits; };
  const auto text = [&](cl_device_info name) { return text_from(clGetDeviceInfo, device, name); };
  Target target = {.device = {platform, text(CL_DEVICE_NAME), text(CL_DRIVER_VERSION),
                              has(CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_DENORM), number(CL_DEVICE_DOUBLE_FP_CONFIG) != 0},
                   .is_gpu = !has(CL_DEVICE_TYPE, CL_DEVICE_TYPE_CPU),
                   .is_full_profile = text(CL_DEVICE_PROFILE) == "FULL_PROFILE",
                   .has_wide_addresses = number(CL_DEVICE_ADDRESS_BITS) == 64,
                   .has_out_of_order_queues = has(CL_DEVICE_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
                   .has_native_kernels = has(CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_NATIVE_KERNEL),
                   .max_group_size = number(CL_DEVICE_MAX_WORK_GROUP_SIZE),
                   .local_bytes = number(CL_DEVICE_LOCAL_MEM_SIZE),
                   .constant_bytes = number(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE),
                   .constant_arguments = number(CL_DEVICE_MAX_CONSTANT_ARGS),
                   .parameter_bytes = number(CL_DEVICE_MAX_PARAMETER_SIZE)};
  std::vector<size_t> sizes = list_from<size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  sizes.resize(target.max_item_sizes.size(), 1);
  std::ranges::copy(sizes, target.max_item_sizes.begin());
  add_language(target, device);
  if (!has(CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST))
    target.obstacle = "its float has no infinities, or does not round to nearest";
  if (number(CL_DEVICE_ENDIAN_LITTLE) == 0) target.obstacle = "it is big-endian";
  return target;
}

// A driver may compile each kernel anew for each local size.
constexpr std::string_view kWarmUp = R"(in_order_queue(0, 0);
zeroed_buffer(0);
zeroed_buffer(1);
enqueue_brief_kernel(0, 0, 0, 1, 0);
enqueue_brief_kernel(1, 0, 0, 1, 1);
enqueue_brief_kernel(2, 0, 0, 1, 2);
enqueue_looping_kernel(3, 0, 0, 1, 0);
enqueue_looping_kernel(4, 0, 0, 1, 1);
enqueue_looping_kernel(5, 0, 0, 1, 2);
finish_queue(0);
release_all();)";

// An empty line follows each script. A slow driver gets fewer rounds.
void play_all(const std::string& path, unsigned long rounds) {
  const std::string scripts = read_text_file(path);
  if (scripts.find("_brief_") != std::string::npos || scripts.find("_looping_") != std::string::npos)
    play_script(kWarmUp);
  std::ofstream progress(path + ".progress");
  for (std::size_t begin = 0, end = 0; (end = scripts.find("\n\n", begin)) != std::string::npos; begin = end + 2) {
    const auto last_time = std::chrono::steady_clock::now() + std::chrono::seconds(5);
    const std::clock_t last_clock = std::clock() + CLOCKS_PER_SEC / 2;
    for (unsigned long round = 0; round < rounds; ++round) {
      progress << '.' << std::flush;
      play_script(scripts.substr(begin, end - begin));
      if (std::chrono::steady_clock::now() > last_time || std::clock() > last_clock) break;
    }
  }
}

}  // namespace
}  // namespace refcl::fuzz

int main(int argc, char** argv) try {
  using namespace refcl;
  if (argc != 4 && argc != 5) throw UsageError("this program is a part of 'refcl fuzz'; use that");
  cl_device_id device = find_device(argv[1], std::stoul(argv[2]));
  if (argc == 5) {
    fuzz::choose_device(device);
    fuzz::play_all(argv[3], std::stoul(argv[4]));
  } else if (!(std::ofstream(argv[3], std::ios::binary)
               << trace::encode(fuzz::target_of(argv[1], device)) << std::flush)) {
    throw UsageError("cannot write '{}'", argv[3]);
  }
  return kSuccess;
} catch (const std::exception& error) {
  refcl::print_message(fmt::format("error: {}", refcl::printable(error.what())));
  return refcl::kWrongUsage;
}
