// A device and shorthands for testing the front end without a driver.
#pragma once

#include <gmock/gmock.h>

#include <string>

#include "compiler/frontend/frontend.hpp"

namespace refcl::compiler {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

Device full_device();

// These throw the log, which fails the test, if the step does not succeed.
std::shared_ptr<const Module> module_of(const Result& result);
std::shared_ptr<const Module> built(std::string_view source, std::string_view options = "");
std::shared_ptr<const Module> compiled(std::string_view source, std::string_view options = "");

// The log of a step that must fail.
std::string failure_of(const Result& result);
std::string build_failure(std::string_view source, std::string_view options = "");

// The log of a build that must succeed.
std::string build_log(std::string_view source, std::string_view options = "");

std::string ir_text(const Module& module);

}  // namespace refcl::compiler
