; PASS: cut_regions
; Work-item 3 is a round behind the others. The sub-group barrier is numbered last, although it comes first.
; CHECK: uniforms=0 saved_per_item=8 first_sub_group_region=2
; CHECK: ret i32 2
; CHECK: ret i32 1
define i32 @item(ptr addrspace(2) %group, ptr %arguments, ptr %uniforms, ptr %saved, i64 %x, i64 %y, i64 %z,
                 i64 %linear_id, i32 %region) {
entry:
  %count = load i64, ptr %arguments
  %lags = icmp eq i64 %x, 3
  br i1 %lags, label %lag, label %loop
lag:
  call void @__refcl_sub_group_barrier(i32 0)
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ 0, %lag ], [ %next, %loop ]
  call void @__refcl_work_group_barrier(i32 1)
  %next = add i64 %index, 1
  %again = icmp ult i64 %next, %count
  br i1 %again, label %loop, label %exit
exit:
  ret i32 0
}

declare void @__refcl_sub_group_barrier(i32)
declare void @__refcl_work_group_barrier(i32)
