#include "runtime/profile/profile_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "built_in_profiles.hpp"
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
constexpr std::pair<std::string_view, cl_bitfield> kVersions[] = {{"1.2", 120}, {"3.0", 300}};
constexpr std::pair<std::string_view, cl_bitfield> kLanguageVersions[] = {
    {"1.0", 100}, {"1.1", 110}, {"1.2", 120}, {"2.0", 200}, {"3.0", 300}};
constexpr std::pair<std::string_view, cl_bitfield> kSvm[] = {{"coarse_grain_buffer", CL_DEVICE_SVM_COARSE_GRAIN_BUFFER},
                                                             {"fine_grain_buffer", CL_DEVICE_SVM_FINE_GRAIN_BUFFER},
                                                             {"atomics", CL_DEVICE_SVM_ATOMICS}};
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

constexpr std::pair<std::string_view, std::string Profile::*> kTexts[] = {{"name", &Profile::name},
                                                                          {"vendor", &Profile::vendor}};
constexpr std::pair<std::string_view, bool Profile::*> kSwitches[] = {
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

void read_limit(Profile& profile, const Limit& limit, const Json& json) {
  const std::uint64_t value = profile.*limit.field = number_in(json, limit.least, limit.most);
  if (limit.field == &Profile::mem_base_addr_align && !std::has_single_bit(value))
    refuse("{} is no power of two", value);
}

void read_key(Profile& profile, std::string_view key, const Json& json, const Profile* base) {
  for (const auto& [name, field] : kTexts) {
    if (key == name) return void(profile.*field = text_in(json));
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
    profile.svm_capabilities = 0;
    for (const Json& capability : list_in(json)) profile.svm_capabilities |= value_in(kSvm, capability);
  } else if (key == "opencl_c_all_versions") {
    profile.opencl_c_all_versions.clear();
    for (const Json& version : list_in(json)) {
      profile.opencl_c_all_versions.push_back(static_cast<unsigned>(value_in(kLanguageVersions, version)));
    }
    if (profile.default_opencl_c_version() == 0) refuse("a version from 1.0 to 1.2 must be among them");
  } else if (key == "extensions") {
    profile.extensions = names_in(json, base != nullptr ? &base->extensions : nullptr);
  } else if (key == "opencl_c_features") {
    profile.opencl_c_features = names_in(json, base != nullptr ? &base->opencl_c_features : nullptr);
  } else if (key == "image_formats") {
    profile.image_formats = formats_in(json);
  } else {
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

Profile with_every_extension() {
  Profile profile;
  for (const Extension& extension : extension_table()) profile.extensions.emplace_back(extension.name);
  return profile;
}

Profile read_profile(const std::string& text, const std::string& path, const Profile* base) {
  Profile profile = base != nullptr ? *base : with_every_extension();
  const Json json = parse_object(text, path);
  for (const auto& [key, value] : json.items()) {
    try {
      read_key(profile, key, value, base);
    } catch (const std::runtime_error& error) {
      refuse("{}:{}: {}: {}", path, line_of_key(text, key), Json(key).dump(), error.what());
    }
  }
  if (base != nullptr) profile.fits_to_host = !json.contains("global_mem_size");
  if (json.contains("sub_group_size") && !json.contains("other_sub_group_sizes")) profile.other_sub_group_sizes.clear();
  make_consistent(profile);
  return profile;
}

}  // namespace

Profile parse_profile(const std::string& text, const std::string& path) {
  const Profile base = load_profile("cpu");
  return read_profile(text, path, &base);
}

bool is_built_in_profile(std::string_view name) { return name == "cpu" || name == "gpu" || name == "minimal"; }

Profile load_profile(const std::string& name) {
  if (name == "cpu") return read_profile(kCpuProfile, name, nullptr);
  if (is_built_in_profile(name)) return parse_profile(name == "gpu" ? kGpuProfile : kMinimalProfile, name);
  std::string text;
  try {
    text = read_text_file(name);
  } catch (const std::runtime_error& error) {
    refuse("must be 'cpu', 'gpu', 'minimal' or the path of a profile, but {}", error.what());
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
  for (const Limit& limit : limit_table()) json[limit.key] = profile.*limit.field;
  json["svm_capabilities"] = Json::array();
  for (const auto& [name, bit] : kSvm) {
    if ((profile.svm_capabilities & bit) != 0) json["svm_capabilities"].push_back(name);
  }
  for (const unsigned version : profile.opencl_c_all_versions)
    json["opencl_c_all_versions"].push_back(name_in(kLanguageVersions, version));
  json["extensions"] = profile.extensions;
  json["opencl_c_features"] = profile.opencl_c_features;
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
