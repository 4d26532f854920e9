; PASS: widen_walks
; Only the buffer at 0 is small. An access that some iterations skip may wrap around between two that make it.
; CHECK: [[FIRST:%.*]] = getelementptr i32, ptr addrspace(1) %small, i64
; CHECK: [[NOW:%.*]] = getelementptr i32, ptr addrspace(1) [[FIRST]], i64 %steps
; CHECK-NEXT: %always = load i32, ptr addrspace(1) [[NOW]]
; CHECK-NEXT: store i32 %always, ptr addrspace(1) %in_large
; CHECK: store i32 0, ptr addrspace(1) %in_small
define void @item(ptr addrspace(2) %group, ptr %arguments, i32 %start, i32 %n) "refcl.has_arguments" {
entry:
  %small = load ptr addrspace(1), ptr %arguments
  %at_8 = getelementptr i8, ptr %arguments, i64 8
  %large = load ptr addrspace(1), ptr %at_8
  br label %loop
loop:
  %k = phi i32 [0, %entry], [%next, %latch]
  %index = add i32 %start, %k
  %wide = zext i32 %index to i64
  %in_small = getelementptr i32, ptr addrspace(1) %small, i64 %wide
  %in_large = getelementptr i32, ptr addrspace(1) %large, i64 %wide
  %always = load i32, ptr addrspace(1) %in_small
  store i32 %always, ptr addrspace(1) %in_large
  %is_odd = trunc i32 %always to i1
  br i1 %is_odd, label %sometimes, label %latch
sometimes:
  store i32 0, ptr addrspace(1) %in_small
  br label %latch
latch:
  %next = add i32 %k, 1
  %goes_on = icmp ult i32 %next, %n
  br i1 %goes_on, label %loop, label %done
done:
  ret void
}
