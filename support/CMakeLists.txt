# What the driver, the compiler and the tools share. It includes nothing from the project's other folders.
refcl_add_library(refcl_support
  SOURCES error.cpp host.cpp line_file.cpp log.cpp text_file.cpp words.cpp
  USES refcl_fmt Threads::Threads)

refcl_add_library(refcl_findings
  SOURCES findings/finding_views.cpp findings/suppressions.cpp
  USES refcl_support nlohmann_json::nlohmann_json)

# The names that REFCL_FAIL takes.
file(STRINGS ${OpenCL_INCLUDE_DIR}/CL/cl.h entry_points REGEX "^cl[A-Z][A-Za-z0-9]*\\(")
string(REGEX MATCHALL "cl[A-Z][A-Za-z0-9]*\\(" entry_points "${entry_points}")
list(TRANSFORM entry_points REPLACE "(.*)\\(" "\"\\1\"")
list(JOIN entry_points ", " entry_points)
file(CONFIGURE OUTPUT entry_point_names.hpp
     CONTENT "#include <string_view>\ninline constexpr std::string_view kEntryPointNames[] = {${entry_points}};\n")
refcl_add_library(refcl_settings SOURCES settings/fault.cpp settings/settings.cpp USES refcl_findings)
target_include_directories(refcl_settings SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
