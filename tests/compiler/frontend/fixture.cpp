// The front end's test helpers.
#include "tests/compiler/frontend/fixture.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>

#include <stdexcept>

namespace refcl::compiler {

Device full_device() {
  return {
      .language_versions = {100, 110, 120, 200, 300},
      .extensions = {"cl_khr_icd", "cl_khr_fp16", "cl_khr_fp64", "cl_khr_3d_image_writes", "cl_khr_depth_images",
                     "cl_khr_byte_addressable_store", "cl_khr_global_int32_base_atomics",
                     "cl_khr_global_int32_extended_atomics", "cl_khr_local_int32_base_atomics",
                     "cl_khr_local_int32_extended_atomics", "cl_khr_int64_base_atomics",
                     "cl_khr_int64_extended_atomics"},
      .features = {"__opencl_c_3d_image_writes", "__opencl_c_atomic_order_acq_rel", "__opencl_c_atomic_order_seq_cst",
                   "__opencl_c_atomic_scope_all_devices", "__opencl_c_atomic_scope_device", "__opencl_c_fp64",
                   "__opencl_c_generic_address_space", "__opencl_c_images", "__opencl_c_int64",
                   "__opencl_c_program_scope_global_variables", "__opencl_c_read_write_images", "__opencl_c_subgroups",
                   "__opencl_c_work_group_collective_functions"},
      .sub_group_size = 8,
      .max_global_variable_size = 65536,
  };
}

std::shared_ptr<const Module> module_of(const Result& result) {
  if (!result.module) throw std::runtime_error(result.log);
  return result.module;
}

std::shared_ptr<const Module> built(std::string_view source, std::string_view options) {
  return module_of(frontend::build(full_device(), source, options));
}

std::shared_ptr<const Module> compiled(std::string_view source, std::string_view options) {
  return module_of(frontend::compile(full_device(), source, options, {}));
}

std::string failure_of(const Result& result) {
  if (result.module) throw std::runtime_error("the step succeeded");
  return result.log;
}

std::string build_failure(std::string_view source, std::string_view options) {
  return failure_of(frontend::build(full_device(), source, options));
}

std::string build_log(std::string_view source, std::string_view options) {
  const Result result = frontend::build(full_device(), source, options);
  module_of(result);
  return result.log;
}

std::string ir_text(const Module& module) {
  llvm::LLVMContext context;
  std::string text;
  llvm::raw_string_ostream stream(text);
  stream << *llvm::cantFail(llvm::parseBitcodeFile({module.bitcode, "test"}, context));
  return text;
}

}  // namespace refcl::compiler
