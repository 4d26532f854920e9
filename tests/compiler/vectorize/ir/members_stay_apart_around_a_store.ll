; PASS: vectorize
; CHECK: ; vector code
; CHECK-NOT: load <3 x i32>
define void @tile(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %column, i64 %row, i64 %room, i64 %width, i64 %items) {
  %square = mul i64 %column, %column
  %at_x = getelementptr [3 x float], ptr addrspace(1) %in, i64 %square
  %at_y = getelementptr i8, ptr addrspace(1) %at_x, i64 4
  %at_z = getelementptr i8, ptr addrspace(1) %at_x, i64 8
  %target = getelementptr float, ptr addrspace(1) %out, i64 %column
  %y = load float, ptr addrspace(1) %at_y
  %x = load float, ptr addrspace(1) %at_x
  store float %x, ptr addrspace(1) %target
  %z = load float, ptr addrspace(1) %at_z
  %xy = fadd float %x, %y
  %sum = fadd float %xy, %z
  store float %sum, ptr addrspace(1) %target
  ret void
}
