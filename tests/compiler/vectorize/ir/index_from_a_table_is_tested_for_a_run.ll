; PASS: vectorize
; CHECK: usually:
; CHECK-NEXT: load <8 x float>
; CHECK: otherwise:
define void @tile(ptr addrspace(1) %data, i32 %n, i64 %column, i64 %row, i64 %room, i64 %width, i64 %items) {
  %id = trunc nsw i64 %column to i32
  %entry = getelementptr i32, ptr addrspace(1) %data, i64 %column
  %index = load i32, ptr addrspace(1) %entry
  %long = sext i32 %index to i64
  %address = getelementptr float, ptr addrspace(1) %data, i64 %long
  %old = load float, ptr addrspace(1) %address
  %own = getelementptr float, ptr addrspace(1) %data, i64 %column
  store float %old, ptr addrspace(1) %own
  ret void
}
