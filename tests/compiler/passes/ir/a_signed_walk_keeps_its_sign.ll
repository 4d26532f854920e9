; PASS: widen_walks
; The pointer may be into the middle of its buffer, and the walk may start before it.
; CHECK: [[START:%.*]] = sext i32 %start to i64
; CHECK-NEXT: [[FIRST:%.*]] = getelementptr i32, ptr addrspace(1) %small, i64 [[START]]
; CHECK: [[NOW:%.*]] = getelementptr i32, ptr addrspace(1) [[FIRST]], i64 %steps
; CHECK-NEXT: store i32 %k, ptr addrspace(1) [[NOW]]
define void @item(ptr addrspace(2) %group, ptr %arguments, i32 %start, i32 %n) "refcl.has_arguments" {
entry:
  %small = load ptr addrspace(1), ptr %arguments
  br label %loop
loop:
  %k = phi i32 [0, %entry], [%next, %loop]
  %index = add i32 %start, %k
  %wide = sext i32 %index to i64
  %address = getelementptr i32, ptr addrspace(1) %small, i64 %wide
  store i32 %k, ptr addrspace(1) %address
  %next = add i32 %k, 1
  %goes_on = icmp slt i32 %next, %n
  br i1 %goes_on, label %loop, label %done
done:
  ret void
}
