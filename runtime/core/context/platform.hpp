// The platform and its devices. They are made once, from the settings, and last as long as the process.
#pragma once

#include <span>
#include <vector>

#include "compiler/module.hpp"
#include "runtime/object/object.hpp"
#include "runtime/profile/profile.hpp"

namespace refcl {

class Device final : public Object {
 public:
  Device(Profile profile, unsigned index, compiler::Checks checks, compiler::Generation generation);

  // A share of the device's global memory. Throws CL_MEM_OBJECT_ALLOCATION_FAILURE if that much is not left.
  class Claim {
   public:
    Claim(Device& device, std::uint64_t bytes);
    ~Claim() { device_.memory_in_use_ -= bytes_; }
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;

   private:
    Device& device_;
    const std::uint64_t bytes_;
  };

  const Profile& profile() const { return profile_; }
  const compiler::Device& for_compiler() const { return for_compiler_; }
  unsigned index() const { return index_; }
  std::uint64_t free_memory() const { return profile_.global_mem_size - memory_in_use_; }

 private:
  const Profile profile_;
  const compiler::Device for_compiler_;
  const unsigned index_;
  std::atomic<std::uint64_t> memory_in_use_ = 0;
};

using Devices = std::vector<Device*>;

class Platform final : public Object {
 public:
  static Platform& instance();

  Platform();

  // None if a setting is wrong.
  const Devices& devices() const { return devices_; }
  unsigned threads() const { return threads_; }

  // The highest that its devices' profiles name, as __OPENCL_VERSION__. Applications choose their calls by it.
  unsigned version() const { return version_; }

  // The first device's profile gives these. The text is empty where refcl gives its own.
  const std::string& name() const { return name_; }
  const std::string& vendor() const { return vendor_; }
  const std::string& version_text() const { return version_text_; }

  // Those that every device has.
  std::vector<std::string> extensions() const;

  // One more, whatever the settings say. Not while another thread uses the platform.
  Device& add_device(Profile profile, compiler::Checks checks, compiler::Variation variation,
                     compiler::Tiering tiering = compiler::Tiering::quick_only, unsigned tile_width = 0);

 private:
  Devices devices_;
  unsigned threads_ = 1;
  unsigned version_ = 300;
  std::string name_ = "refcl";
  std::string vendor_ = "refcl";
  std::string version_text_;
};

}  // namespace refcl
