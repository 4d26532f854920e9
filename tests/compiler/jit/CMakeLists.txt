refcl_add_gtest(excerpts_test SOURCES excerpts_test.cpp ../frontend/fixture.cpp USES refcl_frontend refcl_jit)
