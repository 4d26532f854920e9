# The built-in library: each OpenCL C file is compiled and packed on its own, and the packs are merged and embedded.

refcl_add_library(refcl_archive SOURCES archive.cpp)

# A build tool, so the shared LLVM will do, and links faster.
find_library(REFCL_SHARED_LLVM LLVM PATHS ${REFCL_LLVM_ROOT}/lib NO_DEFAULT_PATH REQUIRED)
add_executable(refcl_pack pack.cpp)
target_link_libraries(refcl_pack PRIVATE refcl_archive refcl_llvm_headers ${REFCL_SHARED_LLVM})
set_target_properties(refcl_pack PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The whole of opencl-c.h, because Clang's on-demand declarations vanish once a file defines one overload of a name.
# The packer optimizes.
set(flags
    --target=spir64 -cl-std=CL3.0 -cl-no-stdinc -include opencl-c.h -D__opencl_c_named_address_space_builtins=1
    -I${PROJECT_SOURCE_DIR} -ffp-contract=off -fno-strict-aliasing -cl-fp32-correctly-rounded-divide-sqrt
    -Wall -Wextra -Werror -Wno-unused-function -O2 -Xclang -disable-llvm-passes -emit-llvm)

set(folder ${PROJECT_SOURCE_DIR}/compiler/builtins)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.cl)
set(packs)
foreach(source ${sources})
  string(REPLACE "/" "." name ${source})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(
    OUTPUT ${output}.bc
    COMMAND ${REFCL_CLANG} ${flags} -MD -MF ${output}.d -c ${folder}/${source} -o ${output}.bc
    DEPENDS ${folder}/${source}
    DEPFILE ${output}.d
    COMMENT "Compiling built-ins ${source}")
  add_custom_command(
    OUTPUT ${output}.pack
    COMMAND refcl_pack split ${output}.pack ${output}.bc
    DEPENDS refcl_pack ${output}.bc
    COMMENT "Packing built-ins ${source}")
  list(APPEND packs ${output}.pack)
endforeach()

set(library ${CMAKE_CURRENT_BINARY_DIR}/builtins.pack)
add_custom_command(
  OUTPUT ${library}
  COMMAND refcl_pack merge ${library} ${packs}
  DEPENDS refcl_pack ${packs}
  COMMENT "Merging the built-in library")

refcl_add_library(refcl_library SOURCES library.cpp USES refcl_archive refcl_compiler_support)
refcl_embed(refcl_library refcl_builtin_archive ${library})
