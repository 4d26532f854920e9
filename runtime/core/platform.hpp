// The platform and its devices. They are made once, from the settings, and last as long as the process.
#pragma once

#include <span>
#include <vector>

#include "compiler/module.hpp"
#include "runtime/base/object.hpp"
#include "runtime/profile/profile.hpp"

namespace refcl {

class Device final : public Object {
 public:
  Device(Profile profile, unsigned index);

  const Profile& profile() const { return profile_; }
  const compiler::Device& for_compiler() const { return for_compiler_; }
  unsigned index() const { return index_; }

 private:
  const Profile profile_;
  const compiler::Device for_compiler_;
  const unsigned index_;
};

using Devices = std::vector<Device*>;

class Platform final : public Object {
 public:
  static Platform& instance();

  Platform();

  // None if a setting is wrong.
  const Devices& devices() const { return devices_; }
  unsigned threads() const { return threads_; }

 private:
  Devices devices_;
  unsigned threads_ = 1;
};

}  // namespace refcl
