; PASS: split_long_blocks
; run_pass repeats each store as often as its value says. Only the block of 1,200 instructions is split, and the
; address of its second piece is taken.
; CHECK: @pieces = private constant [1 x ptr] [ptr blockaddress(@item, %[[PIECE:[0-9]+]])]
; CHECK: short:
; CHECK-NOT: br label
; CHECK: br label %long
; CHECK: br label %[[PIECE]]
; CHECK: {{^}}[[PIECE]]:
; CHECK-COUNT-499: store i32 1199
; CHECK-NEXT: ret void
define void @item(ptr %p) {
short:
  store i32 998, ptr %p
  br label %long
long:
  store i32 1199, ptr %p
  ret void
}
