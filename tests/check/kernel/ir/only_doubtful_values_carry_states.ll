; PASS: check_initialization
; CHECK: loop:
; CHECK-NEXT: %count = phi i32
; CHECK-NEXT: %next = add
; CHECK-NEXT: %more = icmp
; CHECK-NEXT: br i1 %more
; CHECK: call i32 @__refcl_check_read
; CHECK: call void @__refcl_check_used
; CHECK: br i1 %is_zero
define void @kernel(ptr addrspace(1) %in, i32 %limit) {
entry:
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %count, 1
  %more = icmp slt i32 %next, %limit
  br i1 %more, label %loop, label %test
test:
  %value = load i32, ptr addrspace(1) %in
  %is_zero = icmp eq i32 %value, 0
  br i1 %is_zero, label %done, label %done
done:
  ret void
}
