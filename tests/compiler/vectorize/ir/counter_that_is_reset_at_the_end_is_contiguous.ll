; PASS: vectorize
; CHECK-NOT: scatter
; CHECK: llvm.masked.store
; CHECK-NOT: scatter
define void @tile(ptr addrspace(1) %out, i64 %n, i64 %step, i64 %column, i64 %row, i64 %room, i64 %width, i64 %items) {
entry:
  br label %loop
loop:
  %i = phi i64 [%column, %entry], [%chosen, %loop]
  %element = getelementptr i32, ptr addrspace(1) %out, i64 %i
  store i32 1, ptr addrspace(1) %element
  %next = add i64 %i, %step
  %more = icmp ult i64 %next, %n
  %chosen = select i1 %more, i64 %next, i64 %column
  br i1 %more, label %loop, label %done
done:
  ret void
}
