# The shapes of target that the project has.

# refcl_add_library(NAME SOURCES ... [USES ...]): one folder of the project as a static library.
function(refcl_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_library(${name} STATIC ${arg_SOURCES})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${arg_USES})
endfunction()

# refcl_add_module(NAME EXPORTS ... SOURCES ... [USES ...]): libNAME.so, which lives in someone else's process.
# It shows only the named symbols, and is never unloaded, because its threads and callbacks outlive dlclose.
function(refcl_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "EXPORTS;SOURCES;USES")
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${arg_EXPORTS}; local: *; };\n")
  add_library(${name} MODULE ${arg_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE refcl_static_tls ${arg_USES})
  target_link_options(${name} PRIVATE LINKER:--version-script=${script} LINKER:-z,nodelete LINKER:-Bsymbolic
                                      LINKER:--as-needed LINKER:-z,now)
  if(NOT REFCL_SANITIZE)
    target_link_options(${name} PRIVATE LINKER:--no-undefined)
  endif()
  # CMake would otherwise pad the build's run path with empty entries, and those mean the working folder.
  # The dynamic loader reads 17 bytes of a run path at once, which Valgrind reports if it is just "$ORIGIN".
  set_target_properties(${name} PROPERTIES LINK_DEPENDS ${script} INSTALL_RPATH "$ORIGIN/./././././."
                                           BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS ${name} LIBRARY DESTINATION ${REFCL_LIBRARY_FOLDER})
endfunction()
