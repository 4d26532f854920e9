; PASS: written_arguments
; CHECK: ; written: no yes yes yes no
define void @helper(ptr addrspace(1) %from, ptr addrspace(1) %to) "refcl-program" {
  %value = load i32, ptr addrspace(1) %from
  store i32 %value, ptr addrspace(1) %to
  ret void
}
define void @kernel(ptr addrspace(1) %read, ptr addrspace(1) %one, ptr addrspace(1) %other, ptr addrspace(1) %escapes,
                    i1 %condition) {
  %to = select i1 %condition, ptr addrspace(1) %one, ptr addrspace(1) %other
  call void @helper(ptr addrspace(1) %read, ptr addrspace(1) %to)
  %address = ptrtoint ptr addrspace(1) %escapes to i64
  ret void
}
