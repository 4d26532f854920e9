refcl_add_gtest(runtime_test
  SOURCES bulk_bytes_test.cpp bytes_test.cpp worker_threads_test.cpp handles_test.cpp launch_test.cpp profile_test.cpp
          plain_workers_test.cpp prefaulter_test.cpp settings_test.cpp thread_test.cpp
  USES refcl_core refcl_footprint)
