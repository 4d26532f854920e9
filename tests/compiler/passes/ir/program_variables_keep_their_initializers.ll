; PASS: keep_program_variables
; CHECK: @__refcl_variable.0 = addrspace(1) global i32 2
; CHECK: @__refcl_variable.1 = addrspace(1) global ptr addrspace(1) @__refcl_variable.0
; CHECK-NOT: @tile
; CHECK-NOT: @kernel
@counter = internal addrspace(1) global i32 2
@pointer = addrspace(1) global ptr addrspace(1) @counter
@tile = internal addrspace(3) global i32 undef

define spir_kernel void @kernel() {
  store i32 0, ptr addrspace(3) @tile
  ret void
}
