# Like the judge, it finds the compiler and the workers beside itself.
refcl_add_gtest(screen_test
  SOURCES both_checkers.cpp planted_bugs.cpp random_kernel.cpp screen_test.cpp $<TARGET_OBJECTS:refcl-driver>
  USES refcl_startup)
set_target_properties(screen_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
add_dependencies(screen_test refcl-compiler refcl-workers)
