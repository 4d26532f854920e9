// Builds that fail, code that must build, and program binaries.
#include "conformance/harness/harness.hpp"

namespace refcl::conformance {
namespace {

constexpr const char* kBroken = "kernel void k(global int* out) {\n  out[0] = no_such_name;\n}";

Program compile(const Session& session, const std::string& source) {
  Program program = session.source(source);
  CHECK(clCompileProgram(program, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
  return program;
}

void expect_failure_on_record(const Session& session, cl_program program, std::string_view culprit) {
  expect_equal(session.build_status(program), CL_BUILD_ERROR, "the build status");
  const std::string log = session.build_log(program);
  expect(log.find(culprit) != std::string::npos, "the log does not name '{}': {}", culprit, log);
}

// With a callback, a call may return before it knows the outcome.
void expect_failure_or_pending(cl_int code, cl_int failure) {
  if (code != CL_SUCCESS) expect_code(code, failure, "a failing call with a callback");
}

CASE("programs/failed-build-sets-status-and-runs-its-callback", required::kBuilding,
     "A build that fails runs its callback, which sees the status and the log.") {
  const Session session;
  const Program program = session.source(kBroken);
  Callback& callback = build_callback([&](cl_program given) {
    expect(given == program, "the callback got another program");
    expect_failure_on_record(session, given, "no_such_name");
  });
  expect_failure_or_pending(clBuildProgram(program, 0, nullptr, "", Callback::notify<cl_program>, &callback),
                            CL_BUILD_PROGRAM_FAILURE);
  callback.wait("waiting for a failed build's callback");
  REFUSES(CL_BUILD_PROGRAM_FAILURE, clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  REFUSES_TO_MAKE(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, program, "k");
  CHECK(clBuildProgram(program, 0, nullptr, "-Dno_such_name=4", nullptr, nullptr));
  expect_all(run(session, kernel_of(program), {1}, 1), 4, "the result of the mended build");
}

CASE("programs/failed-compile-sets-status-and-runs-its-callback", required::kLinking,
     "A compile that fails runs its callback, which sees the status and the log.") {
  const Session session;
  session.need_linker();
  const Program program = session.source(kBroken);
  Callback& callback =
      build_callback([&](cl_program given) { expect_failure_on_record(session, given, "no_such_name"); });
  expect_failure_or_pending(
      clCompileProgram(program, 0, nullptr, "", 0, nullptr, nullptr, Callback::notify<cl_program>, &callback),
      CL_COMPILE_PROGRAM_FAILURE);
  callback.wait("waiting for a failed compile's callback");
  REFUSES(CL_COMPILE_PROGRAM_FAILURE, clCompileProgram(program, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
}

CASE("programs/failed-link-returns-a-program", kReference,
     "A link that fails returns a program with the status and the log, and runs its callback.") {
  const Session session;
  session.need_linker();
  const Program object = compile(session, "int missing(); kernel void k(global int* out) { out[0] = missing(); }");
  cl_int code = CL_SUCCESS;
  const Program plain(clLinkProgram(session.context, 0, nullptr, "", 1, object.address(), nullptr, nullptr, &code));
  expect_code(code, CL_LINK_PROGRAM_FAILURE, "linking a call to an undefined function");
  expect(plain != nullptr, "the failed link returned no program");
  expect_failure_on_record(session, plain, "missing");

  Callback& callback = build_callback([&](cl_program given) { expect_failure_on_record(session, given, "missing"); });
  const Program notified(clLinkProgram(session.context, 0, nullptr, "", 1, object.address(),
                                       Callback::notify<cl_program>, &callback, &code));
  expect_failure_or_pending(code, CL_LINK_PROGRAM_FAILURE);
  expect(notified != nullptr, "the failed link with a callback returned no program");
  callback.wait("waiting for a failed link's callback");
}

CASE("programs/undefined-function-fails-the-build", kReference,
     "Calling a function that is defined nowhere fails the build, even if the C library has its name.") {
  const Session session;
  for (const char* name : {"defined_nowhere", "getpid", "rand", "sinf", "fmaf"}) {
    const Program program =
        session.source(fmt::format("int {0}(int); kernel void k(global int* out) {{ out[0] = {0}(out[1]); }}", name));
    const cl_int code = clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
    expect_code(code, CL_BUILD_PROGRAM_FAILURE, fmt::format("building a call to '{}'", name));
    expect_failure_on_record(session, program, name);
  }
}

CASE("programs/undefined-function-is-fine-until-it-is-needed", required::kLinking,
     "Unused declarations build, and objects and libraries may call what a later link supplies.") {
  const Session session;
  session.need_linker();
  const Program caller = compile(session, R"(
    int never_called(int);
    int middle(int);
    kernel void k(global int* out) { out[0] = middle(20); })");
  const Program middle = compile(session, "int last(int); int middle(int x) { return last(x) + 2; }");
  const Program library(
      MAKE(clLinkProgram, session.context, 0, nullptr, "-create-library", 1, middle.address(), nullptr, nullptr));
  const Program last = compile(session, "int last(int x) { return 2 * x; }");
  const cl_program inputs[] = {caller, library, last};
  const Program linked(MAKE(clLinkProgram, session.context, 0, nullptr, "", 3, inputs, nullptr, nullptr));
  expect_all(run(session, kernel_of(linked), {1}, 1), 42, "the result");
}

CASE("programs/incompatible-pointers-are-a-warning", kReference,
     "Passing a pointer to an incompatible type builds, with a warning in the log.") {
  const Session session;
  const Program program = session.build(R"(
    void clear_sign(global uchar* bytes) { bytes[3] = 0; }
    kernel void k(global int* out) { out[0] = -1; clear_sign(out); })");
  const std::string log = session.build_log(program);
  expect(log.find("warning") != std::string::npos, "the log has no warning: {}", log);
  expect_all(run(session, kernel_of(program), {1}, 1), 0xffffff, "the result");
}

using Binary = std::vector<unsigned char>;

void expect_invalid(const Session& session, const Binary& binary, const std::string& what) {
  const unsigned char* start = binary.data();
  const size_t size = binary.size();
  cl_int code = CL_SUCCESS;
  cl_int status = CL_SUCCESS;
  step("clCreateProgramWithBinary with a bad binary");
  const Program program(clCreateProgramWithBinary(session.context, 1, &session.device, &size, &start, &status, &code));
  expect_code(code, CL_INVALID_BINARY, what);
  expect_code(status, CL_INVALID_BINARY, "binary_status of " + what);
}

CASE("programs/damaged-binary-is-refused", kReference,
     "A program binary that is cut short, lengthened or has one bit changed gives CL_INVALID_BINARY.") {
  const Session session;
  const Binary whole = binary_of(session.build("kernel void k(global int* out) { out[0] = 1; }"));
  const auto size = std::ssize(whole);
  for (ptrdiff_t at = 0; at < size; at += at < 64 || at >= size - 64 ? 1 : 37) {
    if (at > 0)
      expect_invalid(session, {whole.begin(), whole.begin() + at}, fmt::format("a binary cut to {} bytes", at));
    Binary damaged = whole;
    damaged[at] ^= 1 << at % 8;
    expect_invalid(session, damaged, fmt::format("a binary changed in byte {}", at));
  }
  Binary longer = whole;
  longer.push_back(0);
  expect_invalid(session, longer, "a binary with a byte added");
}

CASE("programs/foreign-binary-is-refused", kReference,
     "What begins like another driver's binary, or is source text, gives CL_INVALID_BINARY.") {
  const Session session;
  for (const std::string_view start : {"\177ELF\2\1\1", "BC\xC0\xDE", "\3\2\x23\7", "poclbin", "kernel void k() {}"}) {
    Binary binary(start.begin(), start.end());
    binary.resize(4096, ' ');
    expect_invalid(session, binary, fmt::format("a foreign binary that starts with byte {:#x}", binary[0]));
  }
}

}  // namespace
}  // namespace refcl::conformance
