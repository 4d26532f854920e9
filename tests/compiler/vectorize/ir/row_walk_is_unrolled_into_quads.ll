; PASS: vectorize
; CHECK: load <4 x i32>
; The last iterations still go one at a time.
; CHECK: .epil
define void @tile(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n, i64 %column, i64 %row, i64 %room, i64 %width, i64 %items) {
entry:
  %start = mul i64 %column, 4000
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %loop]
  %sum = phi float [0.0, %entry], [%more, %loop]
  %index = add nsw i64 %start, %k
  %element = getelementptr float, ptr addrspace(1) %in, i64 %index
  %value = load float, ptr addrspace(1) %element
  %more = fadd float %sum, %value
  %next = add nuw nsw i64 %k, 1
  %goes_on = icmp ult i64 %next, %n
  br i1 %goes_on, label %loop, label %done
done:
  %target = getelementptr float, ptr addrspace(1) %out, i64 %column
  store float %more, ptr addrspace(1) %target
  ret void
}
