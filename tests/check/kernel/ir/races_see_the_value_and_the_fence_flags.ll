; PASS: check_races
; CHECK: store i32 7, ptr [[VALUE:%[0-9]+]]
; CHECK-NEXT: call i32 @__refcl_check_write({{.*}}, i64 4, ptr captures(none) [[VALUE]])
; CHECK-NEXT: store i32 7, ptr addrspace(3) %shared
; CHECK: call void @__refcl_check_arrive({{.*}}, i32 2, i64 0)
; CHECK-NEXT: call void @_Z7barrierj(i32 2)
; CHECK-NEXT: call void @__refcl_check_leave
declare void @_Z7barrierj(i32)
define void @kernel(ptr addrspace(3) %shared) {
  store i32 7, ptr addrspace(3) %shared
  call void @_Z7barrierj(i32 2)
  ret void
}
