; PASS: vectorize
; CHECK-NOT: br
; CHECK: load <8 x float>
; CHECK-NOT: br
; CHECK: store <8 x float>
define void @tile(ptr %data, i32 %start, i64 %column, i64 %row, i64 %room, i64 %width, i64 %items) {
  %id = trunc nsw i64 %column to i32
  %index = add nsw i32 %start, %id
  %long = sext i32 %index to i64
  %address = getelementptr float, ptr %data, i64 %long
  %old = load float, ptr %address
  %new = fadd float %old, 1.0
  store float %new, ptr %address
  ret void
}
