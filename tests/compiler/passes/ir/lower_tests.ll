; PASS: lower_tests
; CHECK: %[[FITS:.*]] = freeze i1 %fits
; CHECK-NEXT: br i1 %[[FITS]], label %{{.*}}, label %stop
; CHECK: store i32 1
; CHECK-NEXT: %[[SET:.*]] = freeze i1 %is_set
; CHECK-NEXT: br i1 %[[SET]], label %{{.*}}, label %stop
; CHECK: stop:
; CHECK-NEXT: call void @__refcl_screen_stop(
; CHECK-NEXT: unreachable
define void @item(ptr addrspace(2) %group, ptr %out, i1 %fits, i1 %is_set) {
  call void @__refcl_screen_require(ptr addrspace(2) %group, i1 %fits)
  store i32 1, ptr %out
  call void @__refcl_screen_expect(ptr addrspace(2) %group, i1 %is_set)
  ret void
}
declare void @__refcl_screen_expect(ptr addrspace(2), i1)
declare void @__refcl_screen_require(ptr addrspace(2), i1)
