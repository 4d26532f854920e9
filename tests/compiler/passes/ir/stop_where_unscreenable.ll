; PASS: stop_where_unscreenable
; CHECK: call void @__refcl_screen_require(ptr addrspace(2) %group, i1 false)
; CHECK-NEXT: ret i32 0
; CHECK-NOT: __refcl_printf
define i32 @kernel(ptr addrspace(2) %group, ptr %format) {
  %status = call i32 @__refcl_printf(ptr addrspace(2) %group, ptr %format)
  ret i32 %status
}
declare i32 @__refcl_printf(ptr addrspace(2), ptr)
