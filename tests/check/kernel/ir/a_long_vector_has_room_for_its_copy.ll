; PASS: check_races
; CHECK: [[COPY:%[0-9]+]] = alloca [2048 x i8]
; CHECK: store <256 x i64> zeroinitializer, ptr [[COPY]]
define void @kernel(ptr addrspace(3) %shared) {
  store i32 7, ptr addrspace(3) %shared
  store <256 x i64> zeroinitializer, ptr addrspace(3) %shared
  ret void
}
