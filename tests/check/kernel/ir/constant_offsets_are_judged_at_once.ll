; PASS: check_bounds
; CHECK-NOT: br i1
; CHECK: store i32 1, ptr %last
; CHECK-NOT: br i1
; CHECK: call void @__refcl_check_out_of_bounds({{.*}}, i64 16, i64 4)
; CHECK-NOT: store i32 2
define void @kernel() {
  %array = alloca [4 x i32]
  %last = getelementptr [4 x i32], ptr %array, i64 0, i64 3
  store i32 1, ptr %last
  %beyond = getelementptr [4 x i32], ptr %array, i64 0, i64 4
  store i32 2, ptr %beyond
  ret void
}
