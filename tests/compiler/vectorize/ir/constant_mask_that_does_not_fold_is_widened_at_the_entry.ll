; PASS: widen_masks
; LLVM cannot fold a lane of this bitcast, so the mask's twin takes an instruction.
; CHECK: entry:
; CHECK-NEXT: [[WIDE:%.*]] = sext <2 x i1> <i1 extractelement
; CHECK-NEXT: [[TWIN:%.*]] = freeze <2 x i32> [[WIDE]]
; CHECK: phi <2 x i32> [ [[TWIN]], %entry ], [ [[TWIN]], %entry ], [ zeroinitializer, %other ]
define <2 x i32> @tile(i32 %way, <2 x i32> %values) {
entry:
  switch i32 %way, label %other [ i32 0, label %join
                                  i32 1, label %join ]
other:
  br label %join
join:
  %mask = phi <2 x i1> [ <i1 extractelement (<64 x i1> bitcast (<2 x i32> splat (i32 1) to <64 x i1>), i64 0), i1 true>, %entry ],
                       [ <i1 extractelement (<64 x i1> bitcast (<2 x i32> splat (i32 1) to <64 x i1>), i64 0), i1 true>, %entry ],
                       [ zeroinitializer, %other ]
  %result = select <2 x i1> %mask, <2 x i32> %values, <2 x i32> zeroinitializer
  ret <2 x i32> %result
}
