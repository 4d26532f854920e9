#include "icd/api/extensions/extension_function.hpp"

#include <algorithm>
#include <utility>

#include "support/error.hpp"
#include "support/extensions.hpp"

namespace refcl::api {
namespace {

constinit const ExtensionFunction* newest = nullptr;

bool is_offered(std::string_view function, std::string_view beside) {
  const Platform& platform = Platform::instance();
  return std::ranges::any_of(extension_table(), [&](const Extension& extension) {
    const auto has_it = [&](const Device* device) { return device->profile().has_extension(extension.name); };
    return (std::ranges::count(extension.functions, function) != 0 || extension.name == beside) &&
           (std::ranges::any_of(platform.devices(), has_it) ||
            std::ranges::count(platform.extensions(), extension.name) != 0);
  });
}

}  // namespace

ExtensionFunction::ExtensionFunction(std::string_view name, void* address, std::string_view beside) noexcept
    : name_(name), address_(address), beside_(beside), next_(std::exchange(newest, this)) {}

void* ExtensionFunction::find(std::string_view name) {
  for (const ExtensionFunction* entry = newest; entry != nullptr; entry = entry->next_) {
    if (entry->name_ == name && is_offered(name, entry->beside_)) return entry->address_;
  }
  return nullptr;
}

void require_extension(const Device& device, std::string_view extension) {
  require(device.profile().has_extension(extension), CL_INVALID_OPERATION, "the device does not have {}", extension);
}

}  // namespace refcl::api
