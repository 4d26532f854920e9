; PASS: lower_local_atomics
; CHECK: [[OLD:%[0-9]+]] = load i32, ptr addrspace(3) %local
; CHECK-NEXT: [[NEW:%[a-z0-9]+]] = add i32 [[OLD]], 1
; CHECK-NEXT: store i32 [[NEW]], ptr addrspace(3) %local
; CHECK-NOT: cmpxchg
; CHECK: store i32 %{{.*}}, ptr addrspace(4) %element
; CHECK: atomicrmw add ptr addrspace(1) %global
; CHECK-NEXT: atomicrmw add ptr addrspace(4) %unknown
; CHECK-NEXT: ret i32 [[OLD]]
define i32 @item(ptr addrspace(3) %local, ptr addrspace(1) %global, ptr addrspace(4) %unknown) {
  %old = atomicrmw add ptr addrspace(3) %local, i32 1 monotonic
  %generic = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
  %element = getelementptr i32, ptr addrspace(4) %generic, i64 1
  cmpxchg ptr addrspace(4) %element, i32 0, i32 2 seq_cst seq_cst
  atomicrmw add ptr addrspace(1) %global, i32 1 monotonic
  atomicrmw add ptr addrspace(4) %unknown, i32 1 monotonic
  ret i32 %old
}
