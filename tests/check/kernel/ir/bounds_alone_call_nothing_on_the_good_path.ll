; PASS: check_bounds
; CHECK-NOT: call {{.*}}@__refcl_check
; CHECK: getelementptr i32, ptr addrspace(1) %in, i64 %index
; CHECK-NOT: call {{.*}}@__refcl_check
; CHECK: [[VALUE:%.*]] = load i32, ptr addrspace(1) %element
; CHECK-NEXT: br label
; CHECK: call void @__refcl_check_out_of_bounds
; CHECK: phi i32 [ [[VALUE]], %{{.*}} ], [ 0, %{{.*}} ]
define void @kernel(ptr addrspace(1) %in, i64 %index) {
  %element = getelementptr inbounds i32, ptr addrspace(1) %in, i64 %index
  %value = load i32, ptr addrspace(1) %element
  ret void
}
