; PASS: vectorize
; define_arithmetic gives each signed division such a dividend.
; CHECK: usually:
; CHECK-NEXT: load <8 x float>
define void @tile(ptr addrspace(1) %data, i32 %n, i64 %column, i64 %row, i64 %room, i64 %width, i64 %items) {
  %id = trunc nsw i64 %column to i32
  %is_minus_one = icmp eq i32 %n, -1
  %negative = sub i32 0, %id
  %dividend = select i1 %is_minus_one, i32 %negative, i32 %id
  %y = sdiv i32 %dividend, %n
  %index = add i32 %y, %id
  %long = sext i32 %index to i64
  %address = getelementptr float, ptr addrspace(1) %data, i64 %long
  %old = load float, ptr addrspace(1) %address
  %own = getelementptr float, ptr addrspace(1) %data, i64 %column
  store float %old, ptr addrspace(1) %own
  ret void
}
