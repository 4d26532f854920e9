; PASS: vectorize
; CHECK-NOT: x i1>
; CHECK-DAG: phi <8 x float>
; CHECK-DAG: phi i64
; CHECK: load float
; CHECK-NOT: x i1>
define void @tile(ptr %out, ptr %in, i64 %count, i64 %column, i64 %row, i64 %room, i64 %width, i64 %items) {
entry:
  %own = uitofp i64 %column to float
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %value = phi float [ %own, %entry ], [ %product, %loop ]
  %source = getelementptr float, ptr %in, i64 %k
  %factor = load float, ptr %source
  %product = fmul float %value, %factor
  %next = add i64 %k, 1
  %goes_on = icmp ult i64 %next, %count
  br i1 %goes_on, label %loop, label %done
done:
  %target = getelementptr float, ptr %out, i64 %column
  store float %product, ptr %target
  ret void
}
