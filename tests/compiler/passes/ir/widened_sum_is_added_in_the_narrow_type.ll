; PASS: narrow_sums
; CHECK: [[STEP:%[0-9]+]] = trunc i64 %step to i32
; CHECK-NEXT: [[SUM:%[0-9]+]] = add i32 %i, [[STEP]]
; CHECK: [[DIFFERENCE:%[0-9]+]] = sub i32 %i, %
; A quotient, and a sum that is truncated to another type, depend on the wide value.
; CHECK: call void @use(i32 [[SUM]], i32 [[DIFFERENCE]], i32 %narrow_quotient, i16 %short_sum)
define void @item(i32 %i, i64 %step) {
  %signed = sext i32 %i to i64
  %sum = add nsw i64 %signed, %step
  %narrow_sum = trunc i64 %sum to i32
  %unsigned = zext i32 %i to i64
  %difference = sub i64 %unsigned, %step
  %narrow_difference = trunc i64 %difference to i32
  %quotient = sdiv i64 %signed, %step
  %narrow_quotient = trunc i64 %quotient to i32
  %short_sum = trunc i64 %sum to i16
  call void @use(i32 %narrow_sum, i32 %narrow_difference, i32 %narrow_quotient, i16 %short_sum)
  ret void
}

declare void @use(i32, i32, i32, i16)
