refcl_add_library(refcl_kernel_check
  SOURCES access_history.cpp barrier_watch.cpp byte_states.cpp checked_launch.cpp describe.cpp group_checker.cpp
          group_checker_calls.cpp group_checker_images.cpp group_checker_values.cpp group_order.cpp image_rules.cpp
          pixels.cpp shared_arguments.cpp subject_text.cpp svm_order.cpp system_memory.cpp touched_bytes.cpp
  USES refcl_debugger refcl_footprint refcl_foreign_memory refcl_core)
