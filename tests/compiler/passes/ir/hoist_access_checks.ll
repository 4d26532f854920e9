; PASS: hoist_access_checks
; The operands are the work-item, object, kind (263504 reads, 263489 writes), address, size, step and count.
; CHECK-LABEL: entry:
; CHECK-NEXT: %[[REPEATS:.*]] = call i64 @llvm.umin.i64(i64 99,
; CHECK-NEXT: %[[COUNT:.*]] = add i64 %[[REPEATS]], 1
; CHECK-NEXT: i32 2, i32 263504, i64 %start, i64 4, i64 12, i64 %[[COUNT]])
; CHECK-NEXT: i32 3, i32 263489, i64 %start, i64 4, i64 0, i64 1)
; CHECK-LABEL: branch:
; CHECK-NEXT: i32 4, i32 263504, i64 %address, i64 4, i64 0, i64 1)
define void @item(ptr addrspace(2) %group, i32 %id, i64 %start, i1 %sometimes) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %offset = mul i64 %i, 12
  %address = add i64 %start, %offset
  call void @__refcl_screen_access(ptr addrspace(2) %group, i32 %id, i32 2, i32 263504, i64 %address, i64 4, i64 0, i64 1)
  call void @__refcl_screen_access(ptr addrspace(2) %group, i32 %id, i32 3, i32 263489, i64 %start, i64 4, i64 0, i64 1)
  br i1 %sometimes, label %branch, label %latch
branch:
  call void @__refcl_screen_access(ptr addrspace(2) %group, i32 %id, i32 4, i32 263504, i64 %address, i64 4, i64 0, i64 1)
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}
declare void @__refcl_screen_access(ptr addrspace(2), i32, i32, i32, i64, i64, i64, i64)
