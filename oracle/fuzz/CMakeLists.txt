# The generators need no driver. The `refcl` command and the tests both use them.
refcl_add_library(refcl_random_kernels
  SOURCES kernels/accesses.cpp kernels/control.cpp kernels/cooperation.cpp kernels/draft.cpp kernels/expressions.cpp
          kernels/generate.cpp kernels/kernel.cpp kernels/launch.cpp kernels/operations.cpp kernels/pieces.cpp
          kernels/statements.cpp kernels/suspects.cpp kernels/text.cpp
  USES refcl_reduce)
target_compile_options(refcl_random_kernels PRIVATE -O0)  # a driver's compiler takes far longer than they do

refcl_add_library(refcl_random_graphs SOURCES graphs/graph.cpp graphs/script.cpp graphs/traits.cpp USES refcl_support)
set(player ${CMAKE_CURRENT_SOURCE_DIR}/graphs/player.h)
set_source_files_properties(graphs/script.cpp PROPERTIES OBJECT_DEPENDS ${player}
                                                         COMPILE_DEFINITIONS PLAYER_FILE="${player}")

refcl_add_library(refcl_graph_player SOURCES graphs/play.cpp USES refcl_support OpenCL::OpenCL Threads::Threads)
