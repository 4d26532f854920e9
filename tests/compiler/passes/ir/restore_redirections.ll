; PASS: restore_redirections
; CHECK: %[[ADDRESS:.*]] = select i1 %is_bad, ptr @refcl.discarded.256, ptr %element, !prof ![[ODDS:[0-9]+]]
; CHECK: %other = phi
; CHECK-NEXT: store ptr %other, ptr %[[ADDRESS]]
; CHECK: ![[ODDS]] = !{!"branch_weights", i32 1, i32 {{[0-9][0-9][0-9]+}}}
@refcl.discarded.256 = private global [256 x i8] zeroinitializer

define void @item(i1 %is_bad, ptr %element) {
entry:
  br i1 %is_bad, label %report, label %join
report:
  br label %join
join:
  %address = phi ptr [@refcl.discarded.256, %report], [%element, %entry]
  %other = phi ptr [null, %report], [%element, %entry]
  store ptr %other, ptr %address
  ret void
}
