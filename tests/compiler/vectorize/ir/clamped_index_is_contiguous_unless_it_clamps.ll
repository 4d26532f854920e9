; PASS: vectorize
; CHECK: br i1 {{.*}}, label %usually, label %otherwise
; CHECK: usually:
; CHECK: load <8 x float>
; CHECK: otherwise:
define void @tile(ptr %out, ptr %in, i64 %start, i64 %last, i64 %column, i64 %row, i64 %room, i64 %width, i64 %items) {
  %id = add i64 %start, %column
  %index = call i64 @llvm.smin.i64(i64 %id, i64 %last)
  %source = getelementptr float, ptr %in, i64 %index
  %value = load float, ptr %source
  %target = getelementptr float, ptr %out, i64 %id
  store float %value, ptr %target
  ret void
}
