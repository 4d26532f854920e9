refcl_add_gtest(excerpts_test SOURCES excerpts_test.cpp ../frontend/fixture.cpp USES refcl_frontend refcl_jit)
refcl_add_gtest(autotuning_test SOURCES autotuning_test.cpp ${PROJECT_SOURCE_DIR}/compiler/jit/autotuned_kernel.cpp)
refcl_add_gtest(aliasing_test SOURCES aliasing_test.cpp USES refcl_test_support)
