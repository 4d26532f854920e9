; PASS: vectorize_if_faster
; CHECK: ; scalar code
define void @tile(i64 %column, i64 %row, i64 %room, i64 %width, i64 %items) {
  call void @work(i64 %column)
  ret void
}

declare void @work(i64)
