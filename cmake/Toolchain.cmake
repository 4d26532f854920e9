# Language, warnings, sanitizers and the layout of the build folder, which mirrors an installation.

set(REFCL_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")
option(REFCL_FUZZ "Instrument all code for libFuzzer, and build the fuzzers" OFF)
set(REFCL_PREBUILT_COMPILER "" CACHE FILEPATH
    "A librefcl-compiler.so to use instead of building one. The packaged LLVM cannot be mixed with sanitized code.")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(REFCL_CCACHE ccache)
if(REFCL_CCACHE)
  # The checkout's own path stays out of the key, so that a second checkout reuses what the first compiled. Debug
  # information names the build folder, so ccache keeps that in the key of such objects. Only the sanitized builds
  # may leave it out: they name it "." with an option that ccache 4.7 does not know.
  set(ccache_settings CCACHE_BASEDIR=${PROJECT_SOURCE_DIR})
  if(REFCL_SANITIZE)
    list(APPEND ccache_settings CCACHE_NOHASHDIR=1)
  endif()
  set(CMAKE_C_COMPILER_LAUNCHER env ${ccache_settings} ${REFCL_CCACHE})
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_C_COMPILER_LAUNCHER})
endif()

add_compile_options(-Wall -Wextra -Werror -Wno-missing-designated-field-initializers -ffunction-sections)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=300)
foreach(version 1_0 1_1 1_2 2_0 2_1 2_2)
  add_compile_definitions(CL_USE_DEPRECATED_OPENCL_${version}_APIS)
endforeach()
add_link_options(-fuse-ld=lld LINKER:--gc-sections)

if(REFCL_SANITIZE)
  add_compile_options(-O1 -gline-tables-only -fdebug-compilation-dir=. -fno-omit-frame-pointer
                      -fsanitize=${REFCL_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${REFCL_SANITIZE})
endif()
if(REFCL_FUZZ)
  add_compile_options(-fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
endif()

set(REFCL_LIBRARY_FOLDER lib/refcl)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${REFCL_LIBRARY_FOLDER})
