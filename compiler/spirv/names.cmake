# Writes spirv_names.inc, with the names that messages give instructions and capabilities, from Khronos's headers.

# refcl_spirv_names(ARRAY FILE PATTERN): appends to `names` an array of the names and numbers that PATTERN finds.
function(refcl_spirv_names array file pattern)
  file(READ ${REFCL_SPIRV_HEADERS}/spirv/unified1/${file} text)
  string(REGEX MATCHALL "${pattern}" rows "${text}")
  list(TRANSFORM rows REPLACE "${pattern}" "{\\2, \"\\1\"},\n")
  list(JOIN rows "" rows)
  set(names "${names}constexpr Name ${array}[] = {\n${rows}};\n" PARENT_SCOPE)
endfunction()

set(names "")
refcl_spirv_names(kOpcodes spirv.h "Spv(Op[A-Za-z0-9]+) = ([0-9]+),")
refcl_spirv_names(kCapabilities spirv.h "SpvCapability([A-Za-z0-9]+) = ([0-9]+),")
refcl_spirv_names(kOpenClInstructions extinst.opencl.std.100.grammar.json
                  "\"opname\"[ :]+\"([a-z0-9_]+)\",[ \r\n]+\"opcode\"[ :]+([0-9]+)")
file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/spirv_names.inc CONTENT "${names}")
