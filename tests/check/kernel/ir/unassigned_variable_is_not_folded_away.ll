; PASS: promote_variables
; CHECK-NOT: %simple = alloca
; CHECK: [[FIRST:%.*]] = freeze i32 0, !refcl.unwritten
; CHECK: %punned = alloca i32
; CHECK: phi i32 [ 1, %set ], [ [[FIRST]], %entry ]
define i32 @kernel(i1 %condition) {
entry:
  %simple = alloca i32
  %punned = alloca i32
  br i1 %condition, label %set, label %use
set:
  store i32 1, ptr %simple
  store i64 1, ptr %punned
  br label %use
use:
  %value = load i32, ptr %simple
  ret i32 %value
}
