#include "runtime/profile/profile_text.hpp"

#include <CL/cl_ext.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <limits>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "built_in_profiles.hpp"
#include "runtime/profile/vendor_queries.hpp"
#include "support/extensions.hpp"
#include "support/text_file.hpp"

namespace refcl {
namespace {

using Json = nlohmann::ordered_json;
using Names = std::span<const std::pair<std::string_view, cl_bitfield>>;

constexpr unsigned kFormat = 1;
constexpr int kMaxDepth = 8;

constexpr std::pair<std::string_view, cl_bitfield> kTypes[] = {
    {"cpu", CL_DEVICE_TYPE_CPU}, {"gpu", CL_DEVICE_TYPE_GPU}, {"accelerator", CL_DEVICE_TYPE_ACCELERATOR}};
constexpr std::pair<std::string_view, cl_bitfield> kVersions[] = {{"1.2", 120}, {"2.0", 200}, {"2.1", 210},
                                                                  {"2.2", 220}, {"3.0", 300}, {"3.1", 310}};
constexpr std::pair<std::string_view, cl_bitfield> kLanguageVersions[] = {{"1.0", 100}, {"1.1", 110}, {"1.2", 120},
                                                                          {"2.0", 200}, {"3.0", 300}, {"3.1", 310}};
constexpr std::pair<std::string_view, cl_bitfield> kSvm[] = {{"coarse_grain_buffer", CL_DEVICE_SVM_COARSE_GRAIN_BUFFER},
                                                             {"fine_grain_buffer", CL_DEVICE_SVM_FINE_GRAIN_BUFFER},
                                                             {"fine_grain_system", CL_DEVICE_SVM_FINE_GRAIN_SYSTEM},
                                                             {"atomics", CL_DEVICE_SVM_ATOMICS}};
constexpr std::pair<std::string_view, cl_bitfield> kUsmKinds[] = {{"host", kHostUsm},
                                                                  {"device", kDeviceUsm},
                                                                  {"single_device_shared", kSingleDeviceSharedUsm},
                                                                  {"cross_device_shared", kCrossDeviceSharedUsm},
                                                                  {"shared_system", kSystemUsm}};
constexpr std::pair<std::string_view, cl_bitfield> kUsm[] = {
    {"access", CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL},
    {"atomic_access", CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL},
    {"concurrent_access", CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL},
    {"concurrent_atomic_access", CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL}};
// clang-format off
#define NAMED(name) {#name, CL_##name}
constexpr std::pair<std::string_view, cl_bitfield> kOrders[] = {
    NAMED(R), NAMED(A), NAMED(RG), NAMED(RA), NAMED(RGB), NAMED(RGBA), NAMED(BGRA), NAMED(ARGB), NAMED(ABGR),
    NAMED(INTENSITY), NAMED(LUMINANCE), NAMED(Rx), NAMED(RGx), NAMED(RGBx), NAMED(DEPTH), NAMED(sRGB), NAMED(sRGBx),
    NAMED(sRGBA), NAMED(sBGRA)};
constexpr std::pair<std::string_view, cl_bitfield> kChannelTypes[] = {
    NAMED(SNORM_INT8), NAMED(SNORM_INT16), NAMED(UNORM_INT8), NAMED(UNORM_INT16), NAMED(UNORM_SHORT_565),
    NAMED(UNORM_SHORT_555), NAMED(UNORM_INT_101010), NAMED(UNORM_INT_101010_2), NAMED(SIGNED_INT8), NAMED(SIGNED_INT16),
    NAMED(SIGNED_INT32), NAMED(UNSIGNED_INT8), NAMED(UNSIGNED_INT16), NAMED(UNSIGNED_INT32), NAMED(HALF_FLOAT),
    NAMED(FLOAT)};
#undef NAMED
// clang-format on

constexpr std::pair<std::string_view, std::string Profile::*> kTexts[] = {
    {"name", &Profile::name},
    {"vendor", &Profile::vendor},
    {"platform_name", &Profile::platform_name},
    {"platform_vendor", &Profile::platform_vendor},
    {"platform_version", &Profile::platform_version},
    {"device_version", &Profile::device_version},
    {"opencl_c_version", &Profile::opencl_c_version},
    {"driver_version", &Profile::driver_version}};
constexpr std::pair<std::string_view, VectorWidths Profile::*> kWidths[] = {
    {"preferred_vector_widths", &Profile::preferred_vector_widths},
    {"native_vector_widths", &Profile::native_vector_widths}};
constexpr std::pair<std::string_view, bool Profile::*> kSwitches[] = {
    {"flushes_denormals", &Profile::flushes_denormals},
    {"host_unified_memory", &Profile::host_unified_memory},
    {"lock_step", &Profile::lock_step},
    {"non_uniform_work_group_support", &Profile::non_uniform_work_group_support},
    {"out_of_order_queues", &Profile::out_of_order_queues},
    {"native_kernels", &Profile::native_kernels}};

template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> cause, Arguments&&... arguments) {
  throw std::runtime_error(fmt::format(cause, std::forward<Arguments>(arguments)...));
}

std::string_view name_in(Names names, cl_bitfield value) {
  const auto found = std::ranges::find(names, value, &Names::value_type::second);
  return found != names.end() ? found->first : "";
}

cl_bitfield value_in(Names names, const Json& json) {
  std::vector<std::string_view> allowed;
  for (const auto& [name, value] : names) {
    if (json == name) return value;
    allowed.push_back(name);
  }
  refuse("{} is not one of \"{}\"", json.dump(), fmt::join(allowed, "\", \""));
}

std::uint64_t number_in(const Json& json, std::uint64_t least, std::uint64_t most) {
  if (!json.is_number_unsigned() || json < least || json > most) {
    refuse("{} is not a whole number from {} to {}", json.dump(), least, most);
  }
  return json;
}

const Json::array_t& list_in(const Json& json) {
  if (!json.is_array()) refuse("{} is not a list in [ ]", json.dump());
  return json.get_ref<const Json::array_t&>();
}

const std::string& text_in(const Json& json) {
  if (!json.is_string()) refuse("{} is not text in double quotes", json.dump());
  return json.get_ref<const std::string&>();
}

const Json::object_t& object_in(const Json& json) {
  if (!json.is_object()) refuse("{} is not an object in {{ }}", json.dump());
  return json.get_ref<const Json::object_t&>();
}

cl_bitfield bits_in(Names names, const Json& json) {
  cl_bitfield bits = 0;
  for (const Json& name : list_in(json)) bits |= value_in(names, name);
  return bits;
}

Json names_of_bits(Names names, cl_bitfield bits) {
  Json list = Json::array();
  for (const auto& [name, bit] : names) {
    if ((bits & bit) != 0) list.push_back(name);
  }
  return list;
}

// cpu.json lists all that refcl has, so `all` is null only while that is read.
std::vector<std::string> names_in(const Json& json, const std::vector<std::string>* all) {
  std::vector<std::string> names;
  for (const Json& name : list_in(json)) {
    if (all != nullptr && std::ranges::count(*all, text_in(name)) == 0) refuse("refcl does not have {}", name.dump());
    if (std::ranges::count(names, text_in(name)) == 0) names.push_back(name);
  }
  return names;
}

std::optional<std::vector<cl_image_format>> formats_in(const Json& json) {
  if (json == "all") return std::nullopt;
  std::vector<cl_image_format> formats;
  for (const Json& entry : list_in(json)) {
    const std::string& text = text_in(entry);
    const std::size_t blank = std::min(text.find(' '), text.size());
    formats.push_back(
        {static_cast<cl_channel_order>(value_in(kOrders, text.substr(0, blank))),
         static_cast<cl_channel_type>(value_in(kChannelTypes, text.substr(std::min(blank + 1, text.size()))))});
  }
  return formats;
}

VectorWidths widths_in(const Json& json) {
  if (list_in(json).size() != 7)
    refuse("there must be seven widths: of char, short, int, long, half, float and double");
  const auto width = [&](std::size_t index) {
    return static_cast<unsigned>(number_in(json[index], 0, kMaxVectorWidth));
  };
  return {width(0), width(1), width(2), width(3), width(4), width(5), width(6)};
}

std::map<std::string, std::string> macros_in(const Json& json) {
  const auto is_in_name = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  std::map<std::string, std::string> macros;
  for (const auto& [name, value] : object_in(json)) {
    if (name.empty() || (name[0] >= '0' && name[0] <= '9') || !std::ranges::all_of(name, is_in_name))
      refuse("{} is not a macro's name", Json(name).dump());
    const std::string& text = macros[name] = value.is_number_integer() ? value.dump() : text_in(value);
    if (text.find_first_of("\r\n") != std::string::npos) refuse("the definition of {} has more than one line", name);
  }
  return macros;
}

std::vector<std::string> options_in(const Json& json) {
  std::vector<std::string> options = names_in(json, nullptr);
  for (const std::string& option : options) {
    if (!option.starts_with('-')) refuse("{} does not start with '-'", Json(option).dump());
  }
  return options;
}

std::map<cl_device_info, VendorAnswer> vendor_answers_in(const Json& json) {
  using enum VendorQuery::Answer;
  std::map<cl_device_info, VendorAnswer> answers;
  for (const auto& [name, value] : object_in(json)) {
    const auto row = std::ranges::find(vendor_query_table(), name, &VendorQuery::name);
    if (row == vendor_query_table().end()) refuse("refcl does not have the query {}", Json(name).dump());
    switch (row->answer) {
      case stored_32_bit: answers[row->query] = number_in(value, 0, CL_UINT_MAX); break;
      case stored_64_bit: answers[row->query] = number_in(value, 0, CL_LONG_MAX); break;
      case stored_text: answers[row->query] = text_in(value); break;
      case computed: refuse("refcl works out {} from the other keys; leave it out", name);
    }
  }
  return answers;
}

void read_limit(Profile& profile, const Limit& limit, const Json& json) {
  const std::uint64_t value = profile.*limit.field = number_in(json, limit.least, limit.most);
  if (limit.field == &Profile::mem_base_addr_align && !std::has_single_bit(value))
    refuse("{} is no power of two", value);
}

void read_key(Profile& profile, std::string_view key, const Json& json, const Profile* everything) {
  for (const auto& [name, field] : kTexts) {
    if (key == name) return void(profile.*field = text_in(json));
  }
  for (const auto& [name, field] : kWidths) {
    if (key == name) return void(profile.*field = widths_in(json));
  }
  for (const auto& [name, field] : kSwitches) {
    if (key == name && !json.is_boolean()) refuse("{} is neither true nor false", json.dump());
    if (key == name) return void(profile.*field = json);
  }
  if (const auto limit = std::ranges::find(limit_table(), key, &Limit::key); limit != limit_table().end()) {
    read_limit(profile, *limit, json);
  } else if (key == "format") {
    if (json != kFormat) refuse("this refcl reads format {}, not {}", kFormat, json.dump());
  } else if (key == "type") {
    profile.type = value_in(kTypes, json);
  } else if (key == "version") {
    profile.version = static_cast<unsigned>(value_in(kVersions, json));
  } else if (key == "sub_group_size") {
    profile.sub_group_size = static_cast<unsigned>(number_in(json, 1, kMaxSubGroupSize));
  } else if (key == "other_sub_group_sizes") {
    profile.other_sub_group_sizes.clear();
    for (const Json& size : list_in(json))
      profile.other_sub_group_sizes.push_back(static_cast<unsigned>(number_in(size, 1, kMaxSubGroupSize)));
  } else if (key == "max_work_item_sizes") {
    if (list_in(json).size() != 3) refuse("there must be three sizes, not {}", json.size());
    for (std::size_t d = 0; d < 3; ++d) profile.max_work_item_sizes[d] = number_in(json[d], 1, kMaxWorkGroupSize);
  } else if (key == "svm_capabilities") {
    profile.svm_capabilities = bits_in(kSvm, json);
  } else if (key == "usm_capabilities") {
    profile.usm_capabilities = {};
    for (const auto& [kind, list] : object_in(json))
      profile.usm_capabilities[value_in(kUsmKinds, kind)] = bits_in(kUsm, list);
  } else if (key == "opencl_c_all_versions") {
    profile.opencl_c_all_versions.clear();
    for (const Json& version : list_in(json)) {
      profile.opencl_c_all_versions.push_back(static_cast<unsigned>(value_in(kLanguageVersions, version)));
    }
    if (profile.default_opencl_c_version() == 0) refuse("a version from 1.0 to 1.2 must be among them");
  } else if (key == "extensions") {
    profile.extensions = names_in(json, everything != nullptr ? &everything->extensions : nullptr);
  } else if (key == "opencl_c_features") {
    profile.opencl_c_features = names_in(json, everything != nullptr ? &everything->opencl_c_features : nullptr);
  } else if (key == "image_formats") {
    profile.image_formats = formats_in(json);
  } else if (key == "macros") {
    profile.macros = macros_in(json);
  } else if (key == "build_options") {
    profile.build_options = options_in(json);
  } else if (key == "vendor_queries") {
    profile.vendor_queries = vendor_answers_in(json);
  } else if (key != "base") {
    refuse("a profile has no such key; 'refcl profile' prints all that there are");
  }
}

std::size_t line_at(std::string_view text, std::size_t offset) {
  return 1 + std::ranges::count(text.substr(0, offset), '\n');
}

// The parser keeps no places, so this is the key's last mention that is not commented out.
std::size_t line_of_key(std::string_view text, const std::string& key) {
  const std::string quoted = Json(key).dump();
  for (std::size_t at = text.rfind(quoted); at != std::string_view::npos && at != 0; at = text.rfind(quoted, at - 1)) {
    const std::size_t line_start = text.rfind('\n', at) + 1;
    if (text.substr(line_start, at - line_start).find("//") == std::string_view::npos) return line_at(text, at);
  }
  return 1;
}

Json parse_object(const std::string& text, const std::string& path) {
  const auto limit_depth = [&](int depth, Json::parse_event_t, Json&) {
    if (depth > kMaxDepth) refuse("{}:1: this is nested too deeply to be a profile", path);
    return true;
  };
  try {
    Json json = Json::parse(text, limit_depth, true, /*ignore_comments=*/true);
    if (!json.is_object()) refuse("{}:1: a profile is one object in {{ }}", path);
    return json;
  } catch (const Json::parse_error& error) {
    const std::string_view message = error.what();
    refuse("{}:{}: {}", path, line_at(text, error.byte - 1), message.substr(message.find(": ") + 2));
  } catch (const Json::exception& error) {
    refuse("{}: {}", path, error.what());
  }
}

const char* built_in_text(std::string_view name) {
  const auto* found = std::ranges::find(kBuiltInProfiles, name, [](const auto& entry) { return entry.first; });
  return found != std::end(kBuiltInProfiles) ? found->second : nullptr;
}

Profile base_in(const Json& json) {
  if (!is_built_in_profile(text_in(json)))
    refuse("{} is not one of \"{}\"", json.dump(), fmt::join(built_in_profile_names(), "\", \""));
  return load_profile(json);
}

// Applications read the number in a version string, so it must not promise more than the other keys.
void check_version_text(const Profile& profile, std::string_view key) {
  if (key == "platform_version" && !profile.platform_version.empty() &&
      name_in(kVersions, version_in(profile.platform_version, "OpenCL")).empty())
    refuse("it must start with \"OpenCL\" and a version from 1.2 to 3.1, or be empty");
  if (key == "device_version" && !profile.device_version.empty() &&
      version_in(profile.device_version, "OpenCL") != profile.version)
    refuse("it must start with \"OpenCL {}\", as \"version\" says, or be empty", name_in(kVersions, profile.version));
  if (key == "opencl_c_version" && !profile.opencl_c_version.empty() &&
      std::ranges::count(profile.opencl_c_all_versions, version_in(profile.opencl_c_version, "OpenCL C")) == 0)
    refuse("it must start with \"OpenCL C\" and a version that the device has, or be empty");
}

// `everything` is null only for cpu.json, which says what that is.
Profile read_profile(Profile profile, const std::string& text, const std::string& path, const Profile* everything) {
  const Json json = parse_object(text, path);
  const auto at_key = [&](const std::string& key, const auto& action) {
    try {
      action();
    } catch (const std::runtime_error& error) {
      refuse("{}:{}: {}: {}", path, line_of_key(text, key), Json(key).dump(), error.what());
    }
  };
  if (json.contains("base")) at_key("base", [&] { profile = base_in(json["base"]); });
  for (const auto& item : json.items())
    at_key(item.key(), [&] { read_key(profile, item.key(), item.value(), everything); });
  if (json.contains("global_mem_size")) profile.fits_to_host = false;
  if (json.contains("sub_group_size") && !json.contains("other_sub_group_sizes")) profile.other_sub_group_sizes.clear();
  // OpenCV and CLBlast take this extension to mean sub-groups of 8, and compute wrong results with any other size.
  if (!json.contains("extensions") && !json.contains("base") && profile.sub_group_size != 8)
    std::erase(profile.extensions, "cl_intel_subgroups");
  make_consistent(profile);
  for (const char* key : {"platform_version", "device_version", "opencl_c_version"})
    at_key(key, [&] { check_version_text(profile, key); });
  return profile;
}

Profile read_cpu_profile() {
  Profile profile;
  for (const Extension& extension : extension_table()) profile.extensions.emplace_back(extension.name);
  return read_profile(std::move(profile), built_in_text("cpu"), "cpu", nullptr);
}

}  // namespace

Profile parse_profile(const std::string& text, const std::string& path) {
  const Profile cpu = load_profile("cpu");
  Profile everything = cpu;
  everything.extensions.insert(everything.extensions.end(), vendor_extensions().begin(), vendor_extensions().end());
  // Few devices have these, so a file must ask for them.
  Profile defaults = cpu;
  defaults.version = 300;
  defaults.svm_capabilities &= ~CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
  return read_profile(std::move(defaults), text, path, &everything);
}

std::vector<std::string_view> built_in_profile_names() {
  std::vector<std::string_view> names;
  for (const auto& [name, text] : kBuiltInProfiles) names.push_back(name);
  return names;
}

bool is_built_in_profile(std::string_view name) { return built_in_text(name) != nullptr; }

Profile load_profile(const std::string& name) {
  if (is_built_in_profile(name)) {
    Profile profile = name == "cpu" ? read_cpu_profile() : parse_profile(built_in_text(name), name);
    profile.fits_to_host = name != "minimal";
    return profile;
  }
  std::string text;
  try {
    text = read_text_file(name);
  } catch (const std::runtime_error& error) {
    refuse("must be '{}' or the path of a profile, but {}", fmt::join(built_in_profile_names(), "', '"), error.what());
  }
  return parse_profile(text, name);
}

std::string name_of(const cl_image_format& format) {
  const std::string_view order = name_in(kOrders, format.image_channel_order);
  const std::string_view type = name_in(kChannelTypes, format.image_channel_data_type);
  return order.empty() || type.empty() ? "" : fmt::format("{} {}", order, type);
}

std::string to_text(const Profile& profile, const std::vector<std::string>& comments) {
  Json json = {
      {"format", kFormat}, {"type", name_in(kTypes, profile.type)}, {"version", name_in(kVersions, profile.version)}};
  for (const auto& [name, field] : kTexts) json[name] = profile.*field;
  for (const auto& [name, field] : kSwitches) json[name] = profile.*field;
  json["sub_group_size"] = profile.sub_group_size;
  json["other_sub_group_sizes"] = profile.other_sub_group_sizes;
  json["max_work_item_sizes"] = profile.max_work_item_sizes;
  for (const auto& [name, field] : kWidths) {
    const auto [chars, shorts, ints, longs, halves, floats, doubles] = profile.*field;
    json[name] = {chars, shorts, ints, longs, halves, floats, doubles};
  }
  for (const Limit& limit : limit_table()) json[limit.key] = profile.*limit.field;
  json["svm_capabilities"] = names_of_bits(kSvm, profile.svm_capabilities);
  for (const auto& [name, kind] : kUsmKinds)
    json["usm_capabilities"][name] = names_of_bits(kUsm, profile.usm_capabilities[kind]);
  for (const unsigned version : profile.opencl_c_all_versions)
    json["opencl_c_all_versions"].push_back(name_in(kLanguageVersions, version));
  json["extensions"] = profile.extensions;
  json["opencl_c_features"] = profile.opencl_c_features;
  json["macros"] = profile.macros;
  json["build_options"] = profile.build_options;
  json["vendor_queries"] = Json::object();
  for (const auto& [query, answer] : profile.vendor_queries)
    json["vendor_queries"][find_vendor_query(query)->name] =
        std::visit([](const auto& value) { return Json(value); }, answer);
  json["image_formats"] = profile.image_formats ? Json::array() : Json("all");
  for (const cl_image_format& format : profile.image_formats.value_or(std::vector<cl_image_format>())) {
    json["image_formats"].push_back(name_of(format));
  }

  std::string text;
  for (std::string comment : comments) {
    std::ranges::replace_if(comment, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
    text += fmt::format("// {}\n", comment);
  }
  return text + json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace refcl
