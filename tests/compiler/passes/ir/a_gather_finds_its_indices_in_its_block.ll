; PASS: sink_gather_addresses
; CHECK: entry:
; CHECK-NEXT: br
; CHECK: later:
; CHECK-NEXT: sext
; CHECK-NEXT: getelementptr float
; CHECK-NEXT: masked.gather
define <4 x float> @gather(ptr %base, <4 x i32> %indices, <4 x i1> %mask) {
entry:
  %long = sext <4 x i32> %indices to <4 x i64>
  %addresses = getelementptr float, ptr %base, <4 x i64> %long
  br label %later
later:
  %values = call <4 x float> @llvm.masked.gather.v4f32.v4p0(<4 x ptr> %addresses, <4 x i1> %mask, <4 x float> poison)
  ret <4 x float> %values
}
