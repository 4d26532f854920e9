// What a case reports. A failure ends the process at once, so it can be raised from any thread, callback or exit
// handler, and nothing is unwound while a driver still uses it.
#pragma once

#include <CL/cl.h>
#include <fmt/core.h>

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace refcl::conformance {

constexpr int kFailedStatus = 1;
constexpr int kSkippedStatus = 77;

// Keeps standard output for the lines "step TEXT", "fail TEXT", "skip TEXT" and "pass". Whatever else is printed there
// goes to standard error from now on.
void open_report();

// Names what is about to happen, which explains a hang or a crash.
void step(const char* what);

// Fails the case and goes on, so that a table can report all of its wrong rows.
void add_failure(std::string_view reason);
[[noreturn]] void fail(std::string_view reason);
[[noreturn]] void skip(std::string_view reason);

// Reports the end of the case's body, and returns the exit status.
int conclude();

template <class... Arguments>
void expect(bool holds, fmt::format_string<Arguments...> otherwise, Arguments&&... arguments) {
  if (!holds) fail(fmt::format(otherwise, std::forward<Arguments>(arguments)...));
}

template <class T>
void expect_equal(const T& actual, const std::type_identity_t<T>& expected, std::string_view what) {
  expect(actual == expected, "{} is {}, not {}", what, actual, expected);
}

// Compares element i with expected(i).
template <class T, class Function>
void expect_each(const std::vector<T>& actual, const Function& expected, std::string_view what) {
  for (size_t i = 0; i < actual.size(); ++i) {
    const auto wanted = static_cast<T>(expected(i));
    expect(actual[i] == wanted, "element {} of {} is {}, not {}", i, what, actual[i], wanted);
  }
}

template <class T>
void expect_all(const std::vector<T>& actual, std::type_identity_t<T> expected, std::string_view what) {
  expect_each(actual, [&](size_t) { return expected; }, what);
}

// The name of an error code, or the number if it has none.
std::string code_name(cl_int code);

void expect_code(cl_int actual, cl_int expected, std::string_view call);

// One row of a table of errors.
void compare_refusal(cl_int actual, cl_int expected, std::string_view call);
void compare_refusal(const void* object, const cl_int& actual, cl_int expected, std::string_view call);

}  // namespace refcl::conformance

// The call must succeed.
#define CHECK(call) ::refcl::conformance::expect_code((call), CL_SUCCESS, #call)

// The call must return `code`.
#define REFUSES(code, call) (step(#call), compare_refusal((call), (code), #call))

// The function, which takes errcode_ret after these arguments, must set it to `code` and return null.
#define REFUSES_TO_MAKE(code, function, ...)                                                         \
  do {                                                                                               \
    cl_int errcode = CL_SUCCESS;                                                                     \
    step(#function "(" #__VA_ARGS__ ")");                                                            \
    compare_refusal(function(__VA_ARGS__, &errcode), errcode, code, #function "(" #__VA_ARGS__ ")"); \
  } while (false)
