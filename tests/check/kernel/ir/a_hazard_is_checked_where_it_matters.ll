; PASS: check_hazards
; CHECK: %sum = add i32 %a, %b
; CHECK: @llvm.sadd.with.overflow.i32(i32 %a, i32 %b)
; CHECK-NOT: call {{.*}}refcl.marker
; CHECK: call void @__refcl_check_used
; CHECK: br i1 %is_zero
; CHECK: %wraps = add i32 %a, %b
; CHECK-NEXT: %is_one = icmp
; CHECK-NEXT: br i1 %is_one
define void @kernel(i32 %a, i32 %b) {
entry:
  %sum = add nsw i32 %a, %b
  %is_zero = icmp eq i32 %sum, 0
  br i1 %is_zero, label %unsigned, label %done
unsigned:
  %wraps = add i32 %a, %b
  %is_one = icmp eq i32 %wraps, 1
  br i1 %is_one, label %done, label %done
done:
  ret void
}
