; PASS: vectorize
; CHECK: ; scalar code
define void @tile(ptr %lock, i64 %column, i64 %row, i64 %room, i64 %width, i64 %items) {
entry:
  br label %loop
loop:
  %old = atomicrmw xchg ptr %lock, i32 1 acquire
  %is_taken = icmp ne i32 %old, 0
  br i1 %is_taken, label %loop, label %done
done:
  ret void
}
