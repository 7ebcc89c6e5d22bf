; RUN: x86-256 retarget

@labels = addrspace(2) constant [1 x ptr] [ptr blockaddress(@f, %end)]
define spir_func void @f(ptr addrspace(1) %p) {
  indirectbr ptr blockaddress(@f, %end), [label %end]
end:
  ret void
}
