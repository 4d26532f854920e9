; PASS: check_bounds
; CHECK-NOT: call {{.*}}@__refcl_check
; CHECK: getelementptr i32, ptr addrspace(1) %in, i64 %index
; CHECK-NOT: call {{.*}}@__refcl_check
; CHECK: [[SOURCE:%.*]] = select i1 [[FITS:%.*]], ptr addrspace(1) %element, {{.*}}@refcl.discarded
; CHECK-NEXT: load i32, ptr addrspace(1) [[SOURCE]]
; CHECK-NEXT: br i1 [[FITS]]
; CHECK: call void @__refcl_check_out_of_bounds
define void @kernel(ptr addrspace(1) %in, i64 %index) {
  %element = getelementptr inbounds i32, ptr addrspace(1) %in, i64 %index
  %value = load i32, ptr addrspace(1) %element
  ret void
}
