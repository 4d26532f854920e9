; PASS: keep_loads_masked_avx512
; CHECK: %loaded = call <16 x float> @llvm.masked.load
; CHECK-NEXT: call void (...) @llvm.fake.use(<16 x float> %loaded)
define <16 x float> @item(ptr %p, <16 x i1> %mask) {
  %loaded = call <16 x float> @llvm.masked.load.v16f32.p0(ptr align 1 %p, <16 x i1> %mask, <16 x float> poison)
  ret <16 x float> %loaded
}
