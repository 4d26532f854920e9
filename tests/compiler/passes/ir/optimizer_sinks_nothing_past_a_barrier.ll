; PASS: optimize
; CHECK: add i32
; CHECK: call void @__refcl_work_group_barrier
define i32 @item(i32 %a, i32 %b, i1 %wanted, ptr %out) {
  %sum = add i32 %a, %b
  call void @__refcl_work_group_barrier(i32 1)
  br i1 %wanted, label %write, label %exit
write:
  store i32 %sum, ptr %out
  br label %exit
exit:
  ret i32 0
}

declare void @__refcl_work_group_barrier(i32)
