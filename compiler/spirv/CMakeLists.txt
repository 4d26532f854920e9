# The SPIR-V reader.

include(names.cmake)
refcl_add_library(
  refcl_spirv
  SOURCES arithmetic.cpp assertions.cpp binary.cpp builtin_calls.cpp builtin_variables.cpp composites.cpp constants.cpp
          conversions.cpp debug_info.cpp debug_variables.cpp functions.cpp groups.cpp images.cpp kernels.cpp memory.cpp
          opencl_std.cpp read.cpp reader.cpp source_parameters.cpp symbols.cpp synchronization.cpp types.cpp
  USES refcl_ir refcl_library refcl_support refcl_llvm)
target_include_directories(refcl_spirv SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(refcl_spirv PUBLIC SPV_ENABLE_UTILITY_CODE)
