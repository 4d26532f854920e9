# What the driver, the compiler and the tools share. It includes nothing from the project's other folders.
refcl_add_library(refcl_support
  SOURCES build_options.cpp error.cpp extensions.cpp host.cpp imports.cpp journal.cpp junit_xml.cpp line_file.cpp
          log.cpp output_file.cpp pixel_format.cpp sanitizers.cpp spirv_environment.cpp text_file.cpp words.cpp
  USES refcl_fmt nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(refcl_support SYSTEM PUBLIC ${REFCL_SPIRV_HEADERS})

add_library(refcl_static_tls OBJECT static_tls.cpp)
target_compile_options(refcl_static_tls PRIVATE -mtls-dialect=gnu2)

refcl_add_library(refcl_findings
  SOURCES findings/baseline.cpp findings/demangle.cpp findings/finding.cpp findings/finding_json.cpp
          findings/finding_text.cpp findings/fingerprint.cpp findings/suppressions.cpp
  USES refcl_support)

# The functions of the core API, for REFCL_FAIL and the recorder.
file(STRINGS ${OpenCL_INCLUDE_DIR}/CL/cl.h entry_points REGEX "^cl[A-Z][A-Za-z0-9]*\\(")
string(REGEX MATCHALL "cl[A-Z][A-Za-z0-9]*\\(" entry_points "${entry_points}")
list(TRANSFORM entry_points REPLACE "(.*)\\(" "X(\\1)")
list(JOIN entry_points " " entry_points)
file(CONFIGURE OUTPUT entry_points.hpp CONTENT "#define REFCL_FOR_EACH_ENTRY_POINT(X) ${entry_points}\n")

# The names of queries, the vendors' too, for messages.
set(queries "")
foreach(header cl.h cl_ext.h)
  file(STRINGS ${OpenCL_INCLUDE_DIR}/CL/${header} lines REGEX
       "^#define CL_(PLATFORM|DEVICE|DRIVER|CONTEXT|QUEUE|MEM|IMAGE|PIPE|SAMPLER|PROGRAM|KERNEL|EVENT|PROFILING)_.* 0x")
  foreach(line IN LISTS lines)
    if(line MATCHES "^#define ([A-Z0-9_]+) +(0x[0-9A-Fa-f][0-9A-Fa-f][0-9A-Fa-f][0-9A-Fa-f])( |$)")
      string(APPEND queries "{${CMAKE_MATCH_2}, \"${CMAKE_MATCH_1}\"},\n")
    endif()
  endforeach()
endforeach()
file(CONFIGURE OUTPUT query_names.inc CONTENT "${queries}")

refcl_add_library(refcl_settings SOURCES settings/fault.cpp settings/settings.cpp USES refcl_findings)
target_include_directories(refcl_settings SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
