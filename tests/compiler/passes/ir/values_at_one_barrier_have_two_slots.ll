; PASS: cut_regions
; The old sum is needed after the new one is made.
; CHECK: saved_per_item=16
define i32 @item(ptr addrspace(2) %group, ptr %arguments, ptr %uniforms, ptr %saved, i64 %x, i64 %y, i64 %z,
                 i64 %linear_id, i32 %region) {
entry:
  br label %loop
loop:
  %sum = phi i64 [ 0, %entry ], [ %next, %loop ]
  %index = phi i64 [ 0, %entry ], [ %more, %loop ]
  call void @__refcl_work_group_barrier(i32 1)
  %next = add i64 %sum, %x
  call void @__refcl_work_group_barrier(i32 1)
  %more = add i64 %index, 1
  %again = icmp ult i64 %more, 100
  br i1 %again, label %loop, label %exit
exit:
  %out = load ptr, ptr %arguments
  store i64 %sum, ptr %out
  ret i32 0
}

declare void @__refcl_work_group_barrier(i32)
