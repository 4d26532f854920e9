; PASS: vectorize
; CHECK-NOT: masked.gather
; CHECK-COUNT-8: load float
; CHECK: some_lanes:
; CHECK-NOT: load float
; CHECK: call <8 x float> @llvm.masked.gather
; CHECK-NOT: load float
define void @tile(ptr %out, ptr %indices, ptr %table, i64 %column, i64 %row, i64 %room, i64 %width, i64 %items) {
entry:
  %own = getelementptr i32, ptr %indices, i64 %column
  %index = load i32, ptr %own
  %first.address = getelementptr float, ptr %table, i32 %index
  %first = load float, ptr %first.address
  %is_odd = trunc i32 %index to i1
  br i1 %is_odd, label %odd, label %end
odd:
  %half = lshr i32 %index, 1
  %second.address = getelementptr float, ptr %table, i32 %half
  %second = load float, ptr %second.address
  br label %end
end:
  %factor = phi float [ 1.0, %entry ], [ %second, %odd ]
  %product = fmul float %first, %factor
  %target = getelementptr float, ptr %out, i64 %column
  store float %product, ptr %target
  ret void
}
