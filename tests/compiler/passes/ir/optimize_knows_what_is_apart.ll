; PASS: optimize_with_apart_buffers
; The buffers at 0 and 8 are apart. The pointer at 16, as in a structure, may be into either.
; CHECK: store i32 3, ptr addrspace(3) %tile
; CHECK-NEXT: store i32 1, ptr addrspace(1) %out
; CHECK-NEXT: store i32 4, ptr addrspace(1) %unknown
; CHECK-NEXT: %again = load i32, ptr addrspace(1) %first
; CHECK-NEXT: ret i32 %again
define i32 @item(ptr addrspace(2) %group, ptr %arguments, ptr addrspace(3) %tile, ptr addrspace(1) %out) "refcl.has_arguments" {
  %first = load ptr addrspace(1), ptr %arguments
  %at_8 = getelementptr i8, ptr %arguments, i64 8
  %second = load ptr addrspace(1), ptr %at_8
  %at_16 = getelementptr i8, ptr %arguments, i64 16
  %unknown = load ptr addrspace(1), ptr %at_16
  store i32 1, ptr addrspace(1) %first
  store i32 2, ptr addrspace(1) %second
  store i32 3, ptr addrspace(3) %tile
  %kept = load i32, ptr addrspace(1) %first
  store i32 %kept, ptr addrspace(1) %out
  store i32 4, ptr addrspace(1) %unknown
  %again = load i32, ptr addrspace(1) %first
  ret i32 %again
}
