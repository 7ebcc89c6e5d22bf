; RUN: x86-256 set-triple link-builtins mark-local-atomics
; SHOW: singlethread

; Only the update of local memory gets the scope.
declare spir_func i32 @_Z10atomic_incPU3AS3Vi(ptr addrspace(3))
declare spir_func i32 @_Z10atomic_decPU3AS1Vi(ptr addrspace(1))
define spir_func void @f(ptr addrspace(3) %local, ptr addrspace(1) %global) {
  call spir_func i32 @_Z10atomic_incPU3AS3Vi(ptr addrspace(3) %local)
  call spir_func i32 @_Z10atomic_decPU3AS1Vi(ptr addrspace(1) %global)
  ret void
}
