; PASS: retarget
; CHECK: target triple = "x86_64
; CHECK: define internal void @cl.memset()
; CHECK: define internal void @cl.kernel()
; CHECK-NEXT: call void @cl.memset()
; CHECK-NOT: denormal-fp-math
target triple = "spir64"

define spir_func void @memset() "denormal-fp-math"="preserve-sign" {
  ret void
}

define spir_kernel void @kernel() {
  call spir_func void @memset()
  ret void
}
