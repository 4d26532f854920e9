# Build options, Clang, linking and program binaries.

set(clang_archives CodeGen Frontend Driver Options Parse Serialization Sema APINotes AnalysisLifetimeSafety Analysis Edit
                   ASTMatchers AST Support Lex Basic)
list(TRANSFORM clang_archives REPLACE ".+" "${REFCL_LLVM_ROOT}/lib/libclang\\0.a")

refcl_add_library(
  refcl_frontend
  SOURCES binary.cpp component_stores.cpp contraction.cpp dialect.cpp file_system.cpp frontend.cpp
          intel_declarations.cpp ir_rules.cpp kernel_info.cpp machine_files.cpp normalize.cpp options.cpp
          signed_vectors.cpp size_limits.cpp syntax_rules.cpp token_rules.cpp translate.cpp vendor_code.cpp
  USES refcl_cache refcl_ir refcl_library refcl_spirv refcl_support ${clang_archives} refcl_llvm)
refcl_embed(refcl_frontend refcl_opencl_base_header ${REFCL_LLVM_ROOT}/lib/clang/22/include/opencl-c-base.h)
