; PASS: drop_assumptions
; CHECK: define void @kernel(ptr addrspace(3) %tile)
define void @kernel(ptr addrspace(3) noalias %tile) {
  call void @__refcl_work_group_barrier(i32 1)
  ret void
}

declare void @__refcl_work_group_barrier(i32)
