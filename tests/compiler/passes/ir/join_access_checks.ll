; PASS: join_access_checks
; The operands are the work-item, object, kind (263504 reads, 263489 writes), address, size, step and count.
; CHECK: i32 2, i32 263504, i64 %{{.*}}, i64 4, i64 8, i64 3)
; CHECK-NEXT: i32 2, i32 263489, i64 %second, i64 4, i64 0, i64 1)
; CHECK-NEXT: i32 2, i32 263504, i64 %fourth, i64 4, i64 0, i64 1)
; CHECK-NEXT: ret void
define void @item(ptr addrspace(2) %group, i32 %id, i64 %first) {
  %second = add i64 %first, 8
  %third = add i64 %first, 16
  %fourth = add i64 %first, 24
  call void @__refcl_screen_access(ptr addrspace(2) %group, i32 %id, i32 2, i32 263504, i64 %first, i64 4, i64 0, i64 1)
  call void @__refcl_screen_access(ptr addrspace(2) %group, i32 %id, i32 2, i32 263504, i64 %third, i64 4, i64 0, i64 1)
  call void @__refcl_screen_access(ptr addrspace(2) %group, i32 %id, i32 2, i32 263504, i64 %second, i64 4, i64 0, i64 1)
  call void @__refcl_screen_access(ptr addrspace(2) %group, i32 %id, i32 2, i32 263489, i64 %second, i64 4, i64 0, i64 1)
  call void @__refcl_screen_access(ptr addrspace(2) %group, i32 %id, i32 2, i32 263504, i64 %fourth, i64 4, i64 0, i64 1)
  ret void
}
declare void @__refcl_screen_access(ptr addrspace(2), i32, i32, i32, i64, i64, i64, i64)
