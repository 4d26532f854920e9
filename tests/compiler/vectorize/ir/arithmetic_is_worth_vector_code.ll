; PASS: vectorize_if_faster
; CHECK: ; vector code
define void @tile(ptr %data, i64 %column, i64 %row, i64 %room, i64 %width, i64 %items) {
  %address = getelementptr float, ptr %data, i64 %column
  %old = load float, ptr %address
  %new = fmul float %old, %old
  store float %new, ptr %address
  ret void
}
