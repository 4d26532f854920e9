; PASS: vectorize
; CHECK: usually:
; CHECK-COUNT-8: load float
; CHECK: otherwise:
; CHECK: call <8 x float> @llvm.masked.gather
define void @tile(ptr %out, ptr %in, i64 %count, i64 %column, i64 %row, i64 %room, i64 %width, i64 %items) {
  %is_inside = icmp slt i64 %column, %count
  br i1 %is_inside, label %inside, label %end
inside:
  %source = getelementptr [100 x float], ptr %in, i64 %column
  %value = load float, ptr %source
  %target = getelementptr float, ptr %out, i64 %column
  store float %value, ptr %target
  br label %end
end:
  ret void
}
