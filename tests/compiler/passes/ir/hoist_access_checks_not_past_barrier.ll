; PASS: hoist_access_checks
; CHECK-LABEL: loop:
; CHECK: i64 %address, i64 4, i64 0, i64 1)
; CHECK-NEXT: call void @barrier()
define void @item(ptr addrspace(2) %group, i32 %id, i64 %start, i1 %sometimes) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %offset = mul i64 %i, 12
  %address = add i64 %start, %offset
  call void @__refcl_screen_access(ptr addrspace(2) %group, i32 %id, i32 2, i32 263504, i64 %address, i64 4, i64 0, i64 1)
  call void @barrier()
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}
declare void @__refcl_screen_access(ptr addrspace(2), i32, i32, i32, i64, i64, i64, i64)
declare void @barrier()
