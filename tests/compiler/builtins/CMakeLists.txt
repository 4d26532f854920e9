refcl_add_gtest(
  builtins_test
  SOURCES async_copy_test.cpp atomic_test.cpp collective_test.cpp completeness_test.cpp conversion_test.cpp
          elementwise.cpp extended_bit_ops_test.cpp integer_test.cpp load_store_test.cpp relational_test.cpp
          scalar_type.cpp shuffle_test.cpp small_extensions_test.cpp
  USES refcl_test_support)
set_source_files_properties(completeness_test.cpp PROPERTIES COMPILE_DEFINITIONS REFCL_CLANG="${REFCL_LLVM_ROOT}/bin/clang")

# The GPU profile has another sub-group size.
refcl_register_test(builtins_test_gpu ${CMAKE_COMMAND} -E env REFCL_DEVICE=gpu $<TARGET_FILE:builtins_test>
                    --gtest_filter=SubGroup*)
