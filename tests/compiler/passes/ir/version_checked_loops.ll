; PASS: version_checked_loops
; CHECK: icmp ult i64 %first,
; CHECK: br i1 %{{.*}}, label %entry.split, label %entry.split.checked
; CHECK: loop.checked:
; CHECK: br i1 %fits.checked,
; CHECK: {{^}}loop:
; CHECK: br i1 true, label %latch, label %bad
define void @item(i64 %first, i64 %size, i32 %count) {
entry:
  br label %loop
loop:
  %offset = phi i64 [%first, %entry], [%further, %latch]
  %i = phi i32 [0, %entry], [%next, %latch]
  %fits = icmp ult i64 %offset, %size
  br i1 %fits, label %latch, label %bad, !prof !0
bad:
  call void @report() cold
  br label %latch
latch:
  %further = add i64 %offset, 4
  %next = add i32 %i, 1
  %goes_on = icmp ult i32 %next, %count
  br i1 %goes_on, label %loop, label %done
done:
  ret void
}
declare void @report()
!0 = !{!"branch_weights", i32 2000, i32 1}
