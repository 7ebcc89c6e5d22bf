; RUN: nvptx64 merge-address-spaces

define void @f(ptr addrspace(4) %constant, ptr addrspace(3) %local) {
  ret void
}
