; PASS: vectorize
; CHECK-NOT: <8 x i64>
; CHECK: br i1 {{.*}}, label %[[JOIN:chosen]], label %otherwise
; CHECK: [[JOIN]]:
; CHECK-NOT: <8 x i64>
; CHECK: br i1 {{.*}}, label %[[USUALLY:usually[0-9]*]], label %otherwise
; CHECK: [[USUALLY]]:
; CHECK-NEXT: load <8 x float>
define void @tile(ptr %out, ptr %in, ptr %zero, i64 %start, i64 %size, i64 %column, i64 %row, i64 %room, i64 %width, i64 %items) {
  %id = add i64 %start, %column
  %fits = icmp ult i64 %id, %size
  %element = getelementptr float, ptr %in, i64 %id
  %source = select i1 %fits, ptr %element, ptr %zero, !prof !0
  %value = load float, ptr %source
  %target = getelementptr float, ptr %out, i64 %id
  store float %value, ptr %target
  ret void
}
!0 = !{!"branch_weights", i32 2000, i32 1}
