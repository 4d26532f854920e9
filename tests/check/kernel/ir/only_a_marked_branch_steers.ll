; PASS: check_marks
; CHECK-NOT: call void @__refcl_check_steer
; CHECK: br i1 %is_wanted
; CHECK: call void @__refcl_check_steer({{.*}}, i32 2, ptr
; CHECK: br i1 %is_odd
define void @kernel(ptr addrspace(1) %out, i1 %is_wanted) {
entry:
  br i1 %is_wanted, label %test, label %done
test:
  %address = ptrtoint ptr addrspace(1) %out to i64
  %is_odd = trunc i64 %address to i1
  br i1 %is_odd, label %set, label %done
set:
  store i32 1, ptr addrspace(1) %out
  br label %done
done:
  ret void
}
