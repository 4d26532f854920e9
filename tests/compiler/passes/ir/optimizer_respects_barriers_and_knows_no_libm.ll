; PASS: optimize
; CHECK: call float @sinf(float 1.0
; CHECK: call void @__refcl_work_group_barrier
; CHECK: load float, ptr addrspace(3) %tile
target triple = "x86_64-pc-linux-gnu"

define float @item(ptr addrspace(3) %tile) {
  %sine = call float @sinf(float 1.0)
  store float %sine, ptr addrspace(3) %tile
  call void @__refcl_work_group_barrier(i32 1)
  %value = load float, ptr addrspace(3) %tile
  ret float %value
}

declare float @sinf(float)
declare void @__refcl_work_group_barrier(i32)
