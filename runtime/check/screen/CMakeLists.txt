refcl_add_library(refcl_screen
  SOURCES atomic_updates.cpp backup.cpp cell_set.cpp group_screen.cpp line_table.cpp object_screen.cpp
          screened_launch.cpp screened_objects.cpp
  USES refcl_kernel_check)
