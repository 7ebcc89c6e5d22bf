; RUN: x86-256 fold-known-spaces

declare spir_func ptr @__to_private(ptr addrspace(4))
declare spir_func ptr addrspace(1) @__to_global(ptr addrspace(4))

define spir_func void @f(ptr %private, ptr addrspace(4) %unknown, ptr %out) {
  %generic = addrspacecast ptr %private to ptr addrspace(4)
  %same = call spir_func ptr @__to_private(ptr addrspace(4) %generic)
  store volatile ptr %same, ptr %out
  %none = call spir_func ptr addrspace(1) @__to_global(ptr addrspace(4) %generic)
  store volatile ptr addrspace(1) %none, ptr %out
  %asked = call spir_func ptr @__to_private(ptr addrspace(4) %unknown)
  store volatile ptr %asked, ptr %out
  ret void
}
