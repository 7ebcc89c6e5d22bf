; RUN: x86-256 drop-linker-attributes

@table = constant i32 1, section ".text"
@other = alias i32, ptr @table
@llvm.used = appending global [1 x ptr] [ptr @table], section "llvm.metadata"
define i32 @f() minsize {
  %x = load i32, ptr @other
  ret i32 %x
}
