; PASS: promote_scalars
; CHECK: define i32 @item(
; CHECK-NEXT: entry:
; CHECK-NEXT: %stored = alloca i32
; CHECK-NEXT: %punned = alloca i32
; CHECK-NEXT: %volatile = alloca i32
; CHECK-NOT: alloca
; CHECK: [[SUM:%.*]] = phi i32 [ %next, %loop ], [ 0, %entry ]
; CHECK-NEXT: %next = add i32 [[SUM]], 1
; CHECK: ret i32 %next
define i32 @item(ptr %out, i1 %again) {
entry:
  %sum = alloca i32
  %stored = alloca i32
  %punned = alloca i32
  %volatile = alloca i32
  %unused = alloca i32
  call void @llvm.lifetime.start.p0(ptr %sum)
  store ptr %stored, ptr %out
  store i8 1, ptr %punned
  store volatile i32 1, ptr %volatile
  store i32 0, ptr %sum
  br label %loop
loop:
  %old = load i32, ptr %sum
  %next = add i32 %old, 1
  store i32 %next, ptr %sum
  br i1 %again, label %loop, label %end
end:
  %result = load i32, ptr %sum
  call void @llvm.lifetime.end.p0(ptr %sum)
  ret i32 %result
}
