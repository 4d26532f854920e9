; PASS: vectorize
; CHECK: atomicrmw add ptr %counter, i32 28
; CHECK-NOT: atomicrmw
define void @tile(ptr %counter, i64 %column, i64 %row, i64 %room, i64 %width, i64 %items) {
  %own = trunc i64 %column to i32
  %old = atomicrmw add ptr %counter, i32 %own monotonic
  ret void
}
