; RUN: x86-256 internalize retarget pass-work-item

declare ptr @__clforge_work_item()
define spir_func i64 @id() memory(none) {
  %frame = call ptr @__clforge_work_item()
  %id = load i64, ptr %frame
  ret i64 %id
}
define spir_kernel void @k() {
  %id = call spir_func i64 @id()
  ret void
}
