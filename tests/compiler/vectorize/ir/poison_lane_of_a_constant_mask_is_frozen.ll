; PASS: widen_masks
; The selection stops the poison where %mask is false, and the AND that stands for it would not.
; CHECK: [[TWIN:%.*]] = freeze <2 x i32> <i32 poison, i32 -1>
; CHECK: and <2 x i32> {{%.*}}, [[TWIN]]
define <2 x i32> @tile(<2 x i32> %values) {
  %mask = icmp sgt <2 x i32> %values, zeroinitializer
  %both = select <2 x i1> %mask, <2 x i1> <i1 poison, i1 true>, <2 x i1> zeroinitializer
  %result = select <2 x i1> %both, <2 x i32> %values, <2 x i32> zeroinitializer
  ret <2 x i32> %result
}
