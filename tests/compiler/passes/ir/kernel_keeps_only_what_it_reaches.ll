; PASS: keep_kernel
; CHECK-NOT: unused
; CHECK: @__refcl_variable.1 = external addrspace(1) global i32 #
; CHECK: @__refcl_variable.2 = available_externally addrspace(2) constant i32 7
; CHECK: @text = private unnamed_addr addrspace(2) constant
; CHECK-NOT: @other
; CHECK: define void @helper
; CHECK: define spir_kernel void @kernel
$counter = comdat any
@unused = addrspace(1) global i32 1
@counter = internal addrspace(1) global i32 2, comdat
@table = addrspace(2) constant i32 7
@text = private unnamed_addr addrspace(2) constant [1 x i8] zeroinitializer

define spir_kernel void @other() {
  store i32 0, ptr addrspace(1) @unused
  ret void
}

define void @helper(ptr addrspace(2) %text) {
  %value = load i32, ptr addrspace(2) @table
  store i32 %value, ptr addrspace(1) @counter
  ret void
}

define spir_kernel void @kernel() {
  call void @helper(ptr addrspace(2) @text)
  ret void
}
