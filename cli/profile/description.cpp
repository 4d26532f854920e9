#include "cli/profile/description.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>

#include "runtime/profile/profile_text.hpp"
#include "runtime/profile/vendor_queries.hpp"
#include "support/exit_status.hpp"
#include "support/extensions.hpp"

namespace refcl::cli {
namespace {

constexpr cl_uint kIntel = 0x8086;

constexpr cl_uint kRequired[] = {
    CL_DEVICE_VERSION,         CL_DEVICE_TYPE,      CL_DEVICE_MAX_WORK_GROUP_SIZE, CL_DEVICE_MAX_WORK_ITEM_SIZES,
    CL_DEVICE_GLOBAL_MEM_SIZE, CL_DEVICE_EXTENSIONS};

// What OpenCL 3.0 calls features, older devices have by their version. Those without the extension or the query that
// goes with one lose it again.
constexpr const char* kFeaturesOf1x[] = {"3d_image_writes", "fp64", "images", "int64"};
constexpr const char* kFeaturesOf2x[] = {"atomic_order_acq_rel",     "atomic_order_seq_cst",
                                         "atomic_scope_all_devices", "atomic_scope_device",
                                         "generic_address_space",    "program_scope_global_variables",
                                         "read_write_images",        "work_group_collective_functions"};

class Description {
 public:
  explicit Description(const DeviceReport& report) : report_(report) {
    for (const cl_uint query : kRequired) require_answer(query);
    read_identity();
    read_limits();
    read_language();
    read_capabilities();
    read_sub_groups();
    read_vendor_queries();
    take_from_same_vendor();
    settle();
    read_version_strings();
  }

  std::string text() const {
    std::vector<std::string> comments = {fmt::format("{}: {}, driver {}", profile_.name,
                                                     report_.text(CL_DEVICE_VERSION), report_.text(CL_DRIVER_VERSION))};
    const auto add = [&](const char* heading, const std::vector<std::string>& entries) {
      if (!entries.empty()) comments.emplace_back(heading);
      for (const std::string& entry : entries) comments.push_back("  " + entry);
    };
    add("Left out, because refcl cannot do it:", left_out_);
    add("Assumed, because the device's answers do not tell:", assumed_);
    return to_text(profile_, comments);
  }

 private:
  std::uint64_t number(cl_uint query) const { return report_.number(query); }

  void require_answer(cl_uint query) const {
    if (report_.has(query)) return;
    const auto row = std::ranges::find(query_table(), query, &Query::id);
    throw UsageError("nothing gives '{}' ({}) for {}; if this is clinfo's output, it is cut short", row->label,
                     row->name, report_.text(CL_DEVICE_NAME));
  }

  void read_text(std::string& field, std::string_view key, cl_uint query) {
    if (report_.has(query)) {
      field = report_.text(query);
    } else {
      assumed_.push_back(fmt::format("{} is \"{}\"", key, field));
    }
  }

  void read_identity() {
    profile_.name = report_.text(CL_DEVICE_NAME);
    read_text(profile_.vendor, "vendor", CL_DEVICE_VENDOR);
    read_text(profile_.platform_name, "platform_name", CL_PLATFORM_NAME);
    read_text(profile_.platform_vendor, "platform_vendor", CL_PLATFORM_VENDOR);
    const cl_device_type type = number(CL_DEVICE_TYPE);
    profile_.type = (type & CL_DEVICE_TYPE_GPU) != 0   ? CL_DEVICE_TYPE_GPU
                    : (type & CL_DEVICE_TYPE_CPU) != 0 ? CL_DEVICE_TYPE_CPU
                                                       : CL_DEVICE_TYPE_ACCELERATOR;
    const unsigned version = version_in(report_.text(CL_DEVICE_VERSION), "OpenCL");
    if (version == 0)
      throw UsageError("the version of {} is '{}', but must start like 'OpenCL 3.0'", profile_.name,
                       report_.text(CL_DEVICE_VERSION));
    profile_.version = nearest_version(version);
  }

  static unsigned nearest_version(unsigned version) {
    return version < 200 ? 120 : version < 300 ? std::min(version, 220U) : std::min(version, 310U);
  }

  // refcl's own strings stay empty, so that a saved profile follows later releases.
  void read_version_strings() {
    const auto keep = [&](std::string& field, cl_uint query, std::string_view what, bool is_possible) {
      const std::string text = report_.text(query);
      if (text.empty() || text.ends_with(" refcl " REFCL_VERSION)) return;
      // Applications look for the space after the number, even where nothing follows it.
      const bool ends_with_number = text.find(' ', text.find('.')) == std::string::npos;
      if (is_possible) field = ends_with_number ? text + ' ' : text;
      if (!is_possible) left_out_.push_back(fmt::format("{} {}", what, text));
    };
    const unsigned platform = version_in(report_.text(CL_PLATFORM_VERSION), "OpenCL");
    const unsigned language = version_in(report_.text(CL_DEVICE_OPENCL_C_VERSION), "OpenCL C");
    keep(profile_.platform_version, CL_PLATFORM_VERSION, "the platform's version",
         nearest_version(platform) == platform);
    keep(profile_.device_version, CL_DEVICE_VERSION, "the version",
         version_in(report_.text(CL_DEVICE_VERSION), "OpenCL") == profile_.version);
    keep(profile_.opencl_c_version, CL_DEVICE_OPENCL_C_VERSION, "the language version",
         std::ranges::count(profile_.opencl_c_all_versions, language) != 0);
    if (report_.text(CL_DRIVER_VERSION) != REFCL_VERSION) profile_.driver_version = report_.text(CL_DRIVER_VERSION);
  }

  std::uint64_t within(std::string_view key, std::uint64_t value, std::uint64_t least, std::uint64_t most) {
    const std::uint64_t kept = std::clamp(value, least, most);
    if (kept != value) left_out_.push_back(fmt::format("{} of {}; it is {} here", key, value, kept));
    return kept;
  }

  VectorWidths widths(const std::array<cl_uint, 7>& queries) const {
    const auto width = [&](std::size_t index) {
      return report_.has(queries[index])
                 ? static_cast<unsigned>(std::min<std::uint64_t>(number(queries[index]), kMaxVectorWidth))
                 : 1;
    };
    return {width(0), width(1), width(2), width(3), width(4), width(5), width(6)};
  }

  void read_limits() {
    for (const Limit& limit : limit_table()) {
      if (report_.has(limit.query))
        profile_.*limit.field = within(limit.key, number(limit.query), limit.least, limit.most);
    }
    profile_.mem_base_addr_align = within("mem_base_addr_align", profile_.mem_base_addr_align,
                                          std::bit_ceil(profile_.mem_base_addr_align), CL_UINT_MAX);
    std::vector<std::uint64_t> sizes = report_.list(CL_DEVICE_MAX_WORK_ITEM_SIZES);
    sizes.resize(3, 1);
    for (std::size_t d = 0; d < 3; ++d) profile_.max_work_item_sizes[d] = std::max<std::uint64_t>(sizes[d], 1);
#define OF_EACH_TYPE(query) \
  {query##CHAR, query##SHORT, query##INT, query##LONG, query##HALF, query##FLOAT, query##DOUBLE}
    profile_.preferred_vector_widths = widths(OF_EACH_TYPE(CL_DEVICE_PREFERRED_VECTOR_WIDTH_));
    profile_.native_vector_widths = widths(OF_EACH_TYPE(CL_DEVICE_NATIVE_VECTOR_WIDTH_));
#undef OF_EACH_TYPE
  }

  // settle() names the others.
  static std::vector<std::string> those_among(const std::vector<std::string>& names,
                                              const std::vector<std::string>& all) {
    std::vector<std::string> kept;
    for (const std::string& name : names) {
      // Some drivers name a feature twice.
      if (std::ranges::count(all, name) != 0 && std::ranges::count(kept, name) == 0) kept.push_back(name);
    }
    return kept;
  }

  std::vector<std::string> features_before_3_0() const {
    std::vector<std::string> features;
    const auto add = [&](std::span<const char* const> names) {
      for (const char* name : names) features.push_back(std::string("__opencl_c_") + name);
    };
    add(kFeaturesOf1x);
    if (profile_.version >= 200) add(kFeaturesOf2x);
    if (number(CL_DEVICE_IMAGE_SUPPORT) == 0) std::erase(features, "__opencl_c_images");
    if (number(CL_DEVICE_MAX_NUM_SUB_GROUPS) != 0 ||
        std::ranges::count(report_.names_of(CL_DEVICE_EXTENSIONS), "cl_khr_subgroups") != 0)
      features.emplace_back("__opencl_c_subgroups");
    std::ranges::sort(features);
    return features;
  }

  void read_language() {
    profile_.extensions.insert(profile_.extensions.end(), vendor_extensions().begin(), vendor_extensions().end());
    profile_.extensions = those_among(report_.names_of(CL_DEVICE_EXTENSIONS), profile_.extensions);

    std::vector<std::string> features = report_.names_of(CL_DEVICE_OPENCL_C_FEATURES);
    if (features.empty() && profile_.version >= 300) assumed_.emplace_back("opencl_c_features are those of OpenCL 2.0");
    if (features.empty()) features = features_before_3_0();
    profile_.opencl_c_features = those_among(features, profile_.opencl_c_features);

    const auto is_2_x = [](std::uint64_t version) { return CL_VERSION_MAJOR(version) == 2; };
    if (!report_.text(CL_DEVICE_OPENCL_C_VERSION).starts_with("OpenCL C 2.") &&
        std::ranges::none_of(report_.list(CL_DEVICE_OPENCL_C_ALL_VERSIONS), is_2_x))
      std::erase(profile_.opencl_c_all_versions, 200);
  }

  // Older releases of clinfo list the extension without these.
  void read_usm_capabilities() {
    if (!report_.has(CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL) && profile_.has_extension(kUsmExtension)) {
      profile_.usm_capabilities = load_profile("intel").usm_capabilities;
      assumed_.emplace_back("usm_capabilities are as in 'intel'");
      return;
    }
    cl_uint query = CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL;
    for (cl_bitfield& capabilities : profile_.usm_capabilities) capabilities &= number(query++);
  }

  void read_capabilities() {
    const auto read = [&](bool& field, std::string_view key, cl_uint query, cl_bitfield bit, bool if_set = true) {
      if (report_.has(query)) field = ((number(query) & bit) != 0) == if_set;
      if (!report_.has(query)) assumed_.push_back(fmt::format("{} is {}", key, field));
    };
    read(profile_.host_unified_memory, "host_unified_memory", CL_DEVICE_HOST_UNIFIED_MEMORY, CL_TRUE);
    read(profile_.out_of_order_queues, "out_of_order_queues", CL_DEVICE_QUEUE_ON_HOST_PROPERTIES,
         CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    read(profile_.native_kernels, "native_kernels", CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_NATIVE_KERNEL);
    read(profile_.flushes_denormals, "flushes_denormals", CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_DENORM, /*if_set=*/false);
    if (profile_.version >= 300)
      read(profile_.non_uniform_work_group_support, "non_uniform_work_group_support",
           CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, CL_TRUE);
    profile_.svm_capabilities &= number(CL_DEVICE_SVM_CAPABILITIES);
    read_usm_capabilities();
    profile_.image_formats = report_.image_formats;

    const auto note = [&](bool has, const char* what) {
      if (has) left_out_.emplace_back(what);
    };
    note(number(CL_DEVICE_MAX_PIPE_ARGS) != 0, "pipes");
    note(number(CL_DEVICE_MAX_ON_DEVICE_QUEUES) != 0, "device-side enqueue");
    note(number(CL_DEVICE_PARTITION_MAX_SUB_DEVICES) > 1, "sub-devices");
    note(!report_.text(CL_DEVICE_IL_VERSION).empty() && !profile_.has_extension("cl_khr_il_program"),
         "programs in an intermediate language");
    note(!report_.text(CL_DEVICE_BUILT_IN_KERNELS).empty(), "built-in kernels");
    note(number(CL_DEVICE_ADDRESS_BITS) == 32, "addresses of 32 bits");
    note(profile_.has_extension("cl_khr_fp16") && (number(CL_DEVICE_HALF_FP_CONFIG) & CL_FP_DENORM) == 0,
         "flushing the denormals of half");
    note(number(CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD) > profile_.max_work_group_size,
         "larger work-groups for kernels that require them");
  }

  // No core query of the device gives the size. Without sub-groups it is the width that the device prefers.
  void read_sub_groups() {
    std::vector<std::uint64_t> listed = report_.list(CL_DEVICE_SUB_GROUP_SIZES_INTEL);
    std::erase_if(listed, [](std::uint64_t each) { return !std::has_single_bit(each) || each > kMaxSubGroupSize; });
    std::uint64_t size = 0;
    for (const cl_uint query :
         {CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, CL_DEVICE_WARP_SIZE_NV, CL_DEVICE_WAVEFRONT_WIDTH_AMD,
          CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE}) {
      if (size == 0 && (listed.empty() || std::ranges::count(listed, number(query)) != 0)) size = number(query);
    }
    // Intel's compiler chooses for each kernel, and kernels that count on a size without requiring it mean the least.
    const bool varies = profile_.type == CL_DEVICE_TYPE_GPU && profile_.vendor_id == kIntel && listed.size() > 1;
    if (varies || (size == 0 && !listed.empty())) {
      size = std::ranges::min(listed);
      assumed_.push_back(fmt::format("sub_group_size is {}, the least of the device's sizes", size));
    }
    if (size == 0) assumed_.push_back(fmt::format("sub_group_size is {}", profile_.sub_group_size));
    if (size != 0) profile_.sub_group_size = static_cast<unsigned>(within("sub_group_size", size, 1, kMaxSubGroupSize));
    std::erase(listed, profile_.sub_group_size);
    profile_.other_sub_group_sizes.assign(listed.begin(), listed.end());
  }

  void read_vendor_queries() {
    using enum VendorQuery::Answer;
    for (const VendorQuery& row : vendor_query_table()) {
      if (row.answer == computed || !report_.has(row.query)) continue;
      const std::uint64_t most = row.answer == stored_32_bit ? CL_UINT_MAX : CL_LONG_MAX;
      profile_.vendor_queries[row.query] = row.answer == stored_text ? VendorAnswer(report_.text(row.query))
                                                                     : within(row.name, number(row.query), 0, most);
    }
  }

  // No query tells of these. Lock step goes with the maker of the GPU, and the others with the maker of the driver.
  void take_from_same_vendor() {
    if (profile_.type != CL_DEVICE_TYPE_GPU) return;
    for (const std::string_view name : built_in_profile_names()) {
      const Profile card = load_profile(std::string(name));
      if (!card.lock_step || (card.vendor_id != profile_.vendor_id && card.vendor != profile_.vendor)) continue;
      profile_.lock_step = true;
      assumed_.push_back(fmt::format("lock_step is as in '{}'", name));
      if (card.platform_vendor != profile_.platform_vendor) return;
      profile_.macros = card.macros;
      profile_.build_options = card.build_options;
      assumed_.push_back(fmt::format("macros and build_options are as in '{}'", name));
      return;
    }
    if (profile_.vendor != "refcl")
      assumed_.emplace_back("lock_step is false, and there are no macros or build_options");
  }

  // clinfo asks the queries of AMD's and Intel's extensions only of a GPU.
  void drop_extensions_without_answers() {
    for (const VendorQuery& row : vendor_query_table()) {
      const auto is_of_it = [&](const auto& answer) {
        return find_vendor_query(answer.first)->extension == row.extension;
      };
      if (std::ranges::none_of(profile_.vendor_queries, is_of_it)) std::erase(profile_.extensions, row.extension);
    }
  }

  void settle() {
    drop_extensions_without_answers();
    if (profile_.build_options.empty()) std::erase(profile_.extensions, "cl_nv_compiler_options");
    make_consistent(profile_);
    for (const cl_uint query : {CL_DEVICE_EXTENSIONS, CL_DEVICE_OPENCL_C_FEATURES}) {
      for (const std::string& name : report_.names_of(query)) {
        if (!profile_.has_extension(name) && !profile_.has_feature(name) && std::ranges::count(left_out_, name) == 0)
          left_out_.push_back(name);
      }
    }
    for (const Limit& limit : limit_table()) {
      if (!report_.has(limit.query) && profile_.*limit.field != 0)
        assumed_.push_back(fmt::format("{} is {}", limit.key, profile_.*limit.field));
    }
    if (!report_.image_formats && profile_.has_feature("__opencl_c_images"))
      assumed_.emplace_back("image_formats are all that refcl has");
  }

  const DeviceReport& report_;
  Profile profile_ = load_profile("cpu");  // all that refcl has, until the report narrows it
  std::vector<std::string> left_out_ = report_.left_out;
  std::vector<std::string> assumed_;
};

}  // namespace

void print_profile(const DeviceReport& report) {
  if (std::fputs(Description(report).text().c_str(), stdout) < 0 || std::fflush(stdout) != 0)
    throw UsageError("cannot write the profile: {}; send standard output to another file", std::strerror(errno));
}

}  // namespace refcl::cli
