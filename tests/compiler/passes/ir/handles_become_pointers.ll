; PASS: lower_handles
; CHECK: define i32 @kernel(ptr addrspace(1) %image, ptr addrspace(1) %sampler)
; CHECK: %events = alloca [2 x ptr addrspace(1)]
; CHECK: store ptr addrspace(1) null, ptr %events
; CHECK: load i32, ptr addrspace(1) %image
; CHECK: [[BITS:%.*]] = ptrtoint ptr addrspace(1) %sampler to i32
; CHECK: ret i32 [[BITS]]
; CHECK-NOT: spirv
define i32 @kernel(target("spirv.Image") %image, target("spirv.Sampler") %sampler) {
  %events = alloca [2 x target("spirv.Event")]
  store target("spirv.Event") zeroinitializer, ptr %events
  %description = call ptr addrspace(1) @_Z13__refcl_image14ocl_image2d_ro(target("spirv.Image") %image)
  %width = load i32, ptr addrspace(1) %description
  %bits = call i32 @__refcl_sampler_bits(target("spirv.Sampler") %sampler)
  ret i32 %bits
}

declare ptr addrspace(1) @_Z13__refcl_image14ocl_image2d_ro(target("spirv.Image"))
declare i32 @__refcl_sampler_bits(target("spirv.Sampler"))
