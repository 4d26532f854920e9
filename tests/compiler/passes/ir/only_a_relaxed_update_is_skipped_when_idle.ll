; PASS: skip_idle_atomics
; CHECK: [[SEEN:%.*]] = load atomic volatile i32, ptr addrspace(1) %p monotonic
; CHECK: br i1
; CHECK: %least = atomicrmw min
; CHECK: %old = phi i32 [ [[SEEN]], %entry ], [ %least,
; CHECK-NEXT: %ordered = atomicrmw max
; CHECK-NEXT: %used = atomicrmw add
; CHECK: br i1
; CHECK: %unused = atomicrmw add ptr addrspace(1) %p, i32 %old
define i32 @item(ptr addrspace(1) %p, i32 %x) {
entry:
  %least = atomicrmw min ptr addrspace(1) %p, i32 %x monotonic
  %ordered = atomicrmw max ptr addrspace(1) %p, i32 %x release
  %used = atomicrmw add ptr addrspace(1) %p, i32 %x monotonic
  %unused = atomicrmw add ptr addrspace(1) %p, i32 %least monotonic
  ret i32 %used
}
