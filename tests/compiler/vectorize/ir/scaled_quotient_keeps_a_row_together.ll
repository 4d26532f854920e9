; PASS: vectorize
; CHECK: usually:
; CHECK-NEXT: load <8 x float>
define void @tile(ptr addrspace(1) %data, i32 %n, i64 %column, i64 %row, i64 %room, i64 %width, i64 %items) {
  %lane = trunc nsw i64 %column to i32
  %id = add i32 %n, %lane
  %shifted = lshr i32 %id, 2
  %y = and i32 %shifted, -4
  %index = add i32 %y, %id
  %long = sext i32 %index to i64
  %address = getelementptr float, ptr addrspace(1) %data, i64 %long
  %old = load float, ptr addrspace(1) %address
  %own = getelementptr float, ptr addrspace(1) %data, i64 %column
  store float %old, ptr addrspace(1) %own
  ret void
}
