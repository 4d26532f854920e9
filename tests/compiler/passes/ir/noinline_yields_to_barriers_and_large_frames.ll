; PASS: inline_calls
; CHECK: define void @plain(
; CHECK-NEXT: ret void
; CHECK-NOT: define void
; CHECK: define i32 @item(
; CHECK: alloca [1000000 x i8]
; CHECK: call void @plain()
; CHECK: call void @__refcl_work_group_barrier
define void @plain() noinline {
  ret void
}

define void @waits() noinline {
  call void @__refcl_work_group_barrier(i32 1)
  ret void
}

define void @large() noinline {
  %array = alloca [1000000 x i8]
  call void @use(ptr %array)
  ret void
}

define i32 @item() {
  call void @plain()
  call void @waits()
  call void @large()
  ret i32 0
}

declare void @use(ptr)
declare void @__refcl_work_group_barrier(i32)
