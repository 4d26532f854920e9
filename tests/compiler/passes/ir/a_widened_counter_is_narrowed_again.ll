; PASS: narrow_sums
; CHECK: [[START:%[0-9]+]] = trunc i64 %start to i32
; CHECK: [[COUNTER:%[0-9]+]] = phi i32 [ [[START]], %entry ], [ [[NEXT:%[0-9]+]], %loop ]
; One whose high half is used stays as it is.
; CHECK-NEXT: %whole = phi i64
; CHECK: [[STEP:%[0-9]+]] = trunc i64 %step to i32
; CHECK-NEXT: [[NEXT]] = add i32 [[COUNTER]], [[STEP]]
define void @item(i64 %start, i64 %step) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %start, %entry ], [ %next, %loop ]
  %whole = phi i64 [ %start, %entry ], [ %next_whole, %loop ]
  %high = shl i64 %i, 32
  %signed = ashr i64 %high, 32
  %next = add i64 %step, %signed
  %low = and i64 %whole, 4294967295
  %next_whole = add i64 %low, %step
  %again = call i1 @use(i64 %signed, i64 %whole)
  br i1 %again, label %loop, label %end
end:
  ret void
}

declare i1 @use(i64, i64)
