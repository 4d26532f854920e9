; PASS: lower_printf
; CHECK: %words = alloca [5 x i64]
; CHECK: store i64 [[#0x100200000]]
; CHECK: zext i32 %number to i64
; CHECK: store i64 [[#0x200100001]]
; CHECK: fpext <2 x half> %pair to <2 x double>
; CHECK: call i32 @__refcl_printf(ptr addrspace(2) %group, ptr addrspace(2) %format, ptr {{.*}}%words, i64 5)
define i32 @kernel(ptr addrspace(2) %format, i32 %number, <2 x half> %pair) {
  %result = call i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) %format, i32 %number, <2 x half> %pair)
  ret i32 %result
}

declare i32 @printf(ptr addrspace(2), ...)
