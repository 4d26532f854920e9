; PASS: remove_traps
; CHECK: trapping:
; CHECK-NEXT: ret i32 0
; CHECK: impossible:
; CHECK-NEXT: ret i32 0
define i32 @item(i1 %condition) {
  br i1 %condition, label %trapping, label %impossible
trapping:
  call void @llvm.trap()
  ret i32 1
impossible:
  unreachable
}
