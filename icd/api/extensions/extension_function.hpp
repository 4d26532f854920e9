// How the file of an extension offers its entry points to clGetExtensionFunctionAddress.
#pragma once

#include <string_view>

#include "runtime/core/context/platform.hpp"

namespace refcl::api {

class ExtensionFunction {
 public:
  // For an object at namespace scope. A function that is part of no extension names one that it comes `beside`.
  ExtensionFunction(std::string_view name, void* address, std::string_view beside = {}) noexcept;

  // Null unless a device has that extension, or one whose row in support/extensions.cpp names the function.
  static void* find(std::string_view name);

 private:
  const std::string_view name_;
  void* const address_;
  const std::string_view beside_;
  const ExtensionFunction* const next_;
};

// Throws CL_INVALID_OPERATION.
void require_extension(const Device& device, std::string_view extension);

}  // namespace refcl::api

#define REFCL_EXTENSION_FUNCTION(function) \
  static const refcl::api::ExtensionFunction function##_entry(#function, reinterpret_cast<void*>(function))

#define REFCL_FUNCTION_BESIDE(extension, function) \
  static const refcl::api::ExtensionFunction function##_entry(#function, reinterpret_cast<void*>(function), extension)
