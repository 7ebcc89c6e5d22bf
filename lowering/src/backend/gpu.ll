; What NVIDIA's and AMD's operations share.

define internal i32 @__clg_pick(i32 %d, i32 %x, i32 %y, i32 %z) {
  %is_x = icmp eq i32 %d, 0
  %is_y = icmp eq i32 %d, 1
  %y_or_z = select i1 %is_y, i32 %y, i32 %z
  %chosen = select i1 %is_x, i32 %x, i32 %y_or_z
  ret i32 %chosen
}

@__clforge_exchange_memory = linkonce_odr addrspace(3) global [1024 x i64] undef

define ptr addrspace(3) @__clg_exchange_slots() {
  ret ptr addrspace(3) @__clforge_exchange_memory
}
