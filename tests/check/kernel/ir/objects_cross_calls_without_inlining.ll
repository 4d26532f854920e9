; PASS: check_bounds
; CHECK-LABEL: define void @kernel
; CHECK: call { ptr addrspace(1), {}, ptr } @same(ptr addrspace(1) %out, {} zeroinitializer, ptr %{{[0-9]+}},
; CHECK: define internal { ptr addrspace(1), {}, ptr } @same(ptr addrspace(1) %0, {} %1, ptr %2,
; CHECK: insertvalue {{.*}}, ptr %2, 2
define ptr addrspace(1) @same(ptr addrspace(1) %pointer) noinline {
  ret ptr addrspace(1) %pointer
}
define void @kernel(ptr addrspace(1) %out) {
  %pointer = call ptr addrspace(1) @same(ptr addrspace(1) %out)
  store i32 1, ptr addrspace(1) %pointer
  ret void
}
