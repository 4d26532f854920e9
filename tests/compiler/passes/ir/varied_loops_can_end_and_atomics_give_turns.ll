; PASS: vary
; CHECK-LABEL: loop:
; CHECK-NEXT: call i32 @refcl_vary_loop()
; CHECK: ret void
; CHECK: call i32 @refcl_vary_atomic(i64 %{{[0-9]+}}, i64 7)
; CHECK: %old = call
; CHECK: call void @_Z17sub_group_barrierj(i32 0)
define void @kernel(ptr addrspace(1) %lock) {
entry:
  br label %loop

loop:
  %old = call i32 @_Z11atomic_xchgPU3AS1Vii(ptr addrspace(1) %lock, i32 7)
  %is_free = icmp eq i32 %old, 0
  br i1 %is_free, label %end, label %loop

end:
  ret void
}

declare i32 @_Z11atomic_xchgPU3AS1Vii(ptr addrspace(1), i32)
