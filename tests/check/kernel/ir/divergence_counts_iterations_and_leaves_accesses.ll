; PASS: check_divergence
; CHECK: %iteration = phi i64
; CHECK-NOT: br i1
; CHECK: store i32 7
; CHECK: [[POSITION:%.*]] = add i64 {{.*}}, %iteration
; CHECK-NEXT: call void @__refcl_check_arrive({{.*}}, i64 [[POSITION]])
declare void @_Z7barrierj(i32)
define void @kernel(ptr addrspace(1) %out, i1 %again) {
  br label %loop
loop:
  store i32 7, ptr addrspace(1) %out
  call void @_Z7barrierj(i32 1)
  br i1 %again, label %loop, label %done
done:
  ret void
}
