; PASS: forward_volatile_copies
; CHECK: store i64 %x, ptr %copy
; CHECK: load i64, ptr %copy
; CHECK: store volatile i64 1000, ptr %bound
; CHECK: load volatile i64, ptr %bound
; CHECK: store volatile i64 %x, ptr %counter
; CHECK: load volatile i64, ptr %counter
; CHECK: store volatile i64 %next, ptr %sink
define i32 @item(ptr addrspace(2) %group, ptr %arguments, ptr %uniforms, ptr %saved, i64 %x, i64 %y, i64 %z,
                 i64 %linear_id, i32 %region) {
  %copy = alloca i64
  %bound = alloca i64
  %counter = alloca i64
  %sink = alloca i64
  store volatile i64 %x, ptr %copy
  %id = load volatile i64, ptr %copy
  store volatile i64 1000, ptr %bound
  %end = load volatile i64, ptr %bound
  store volatile i64 %x, ptr %counter
  %count = load volatile i64, ptr %counter
  %next = add i64 %count, 1
  store volatile i64 %next, ptr %counter
  store volatile i64 %next, ptr %sink
  ret i32 0
}
