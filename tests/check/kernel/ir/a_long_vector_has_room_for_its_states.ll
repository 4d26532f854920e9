; PASS: check_initialization
; CHECK-DAG: @refcl.filled{{.*}} constant [2048 x i8]
; CHECK-DAG: @refcl.discarded{{.*}} global [2048 x i8]
define void @kernel(ptr addrspace(1) %from, ptr addrspace(1) %to) {
  %value = load <256 x i64>, ptr addrspace(1) %from
  store <256 x i64> %value, ptr addrspace(1) %to
  ret void
}
