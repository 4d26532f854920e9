; PASS: vary
; CHECK: [[OFFSET:%[0-9]+]] = zext i32 %offset to i64
; CHECK-NEXT: [[COUNT:%[0-9]+]] = zext i32 %count to i64
; CHECK-NEXT: [[END:%[0-9]+]] = add i64 [[OFFSET]], [[COUNT]]
; CHECK-NEXT: icmp ugt i64 [[END]], 16
; CHECK-COUNT-2: @refcl_vary_integer(i32 1,
define void @kernel(<2 x i16> %base, i32 %offset, i32 %count) {
  %field = call <2 x i16> @_Z23bitfield_extract_signedDv2_sjj(<2 x i16> %base, i32 %offset, i32 %count)
  ret void
}

declare <2 x i16> @_Z23bitfield_extract_signedDv2_sjj(<2 x i16>, i32, i32)
