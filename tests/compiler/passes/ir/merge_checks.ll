; PASS: merge_checks
; CHECK: define
; CHECK-NEXT: @__refcl_screen_access
; CHECK-NEXT: @__refcl_screen_require({{.*}}, i1 %fits)
; CHECK-NEXT: %[[BOTH:.*]] = and i1 %one, %other
; CHECK-NEXT: @__refcl_screen_expect({{.*}}, i1 %[[BOTH]])
; CHECK-NEXT: call void @barrier()
; CHECK-NEXT: @__refcl_screen_access
; CHECK-NEXT: ret void
define void @item(ptr addrspace(2) %group, i32 %id, i64 %address, i1 %one, i1 %other, i1 %fits) {
  call void @__refcl_screen_access(ptr addrspace(2) %group, i32 %id, i32 2, i32 263504, i64 %address, i64 4, i64 0, i64 1)
  call void @__refcl_screen_expect(ptr addrspace(2) %group, i1 %one)
  call void @__refcl_screen_require(ptr addrspace(2) %group, i1 %fits)
  call void @__refcl_screen_access(ptr addrspace(2) %group, i32 %id, i32 2, i32 263504, i64 %address, i64 4, i64 0, i64 1)
  call void @__refcl_screen_require(ptr addrspace(2) %group, i1 %fits)
  call void @__refcl_screen_expect(ptr addrspace(2) %group, i1 %other)
  call void @barrier()
  call void @__refcl_screen_access(ptr addrspace(2) %group, i32 %id, i32 2, i32 263504, i64 %address, i64 4, i64 0, i64 1)
  ret void
}
declare void @__refcl_screen_access(ptr addrspace(2), i32, i32, i32, i64, i64, i64, i64)
declare void @__refcl_screen_expect(ptr addrspace(2), i1)
declare void @__refcl_screen_require(ptr addrspace(2), i1)
declare void @barrier()
