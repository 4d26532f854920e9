; PASS: mark_subscripts
; CHECK: %accessed = {{.*}} !refcl.subscript
; CHECK-NOT: !refcl.subscript
define ptr @kernel(ptr %row, i64 %index) {
  %accessed = getelementptr [4 x i32], ptr %row, i64 0, i64 %index
  store i32 0, ptr %accessed
  %open_ended = getelementptr [1 x i32], ptr %row, i64 0, i64 %index
  store i32 0, ptr %open_ended
  %taken = getelementptr [4 x i32], ptr %row, i64 0, i64 %index
  ret ptr %taken
}
