; PASS: inline_calls
; CHECK: refused: it allocates private memory at run time
define void @kernel(i64 %count) {
  %array = alloca i32, i64 %count
  ret void
}

define i32 @item(i64 %count) {
  call void @kernel(i64 %count)
  ret i32 0
}
