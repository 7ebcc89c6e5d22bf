; RUN: x86-256 remove-saved-markers

declare i32 @__clforge_saved.i32(i32)
define i32 @f(i32 %x) {
  %saved = call i32 @__clforge_saved.i32(i32 %x)
  ret i32 %saved
}
