// Reads a launch from HSA's dispatch packet, and from the implicit kernel arguments of code object
// versions 5 and 6.

// The start of hsa_kernel_dispatch_packet_t. The low two bits of `setup` count the dimensions.
struct packet {
  ushort header, setup, group_size[3], reserved;
  uint grid_size[3];
};

struct implicit_arguments {
  uchar earlier[40];
  ulong global_offset[3];
};

void describe_launch(private struct clforge_work_item *item) {
  constant struct packet *packet = __builtin_amdgcn_dispatch_ptr();
  constant struct implicit_arguments *implicit = __builtin_amdgcn_implicitarg_ptr();
  item->range.dimensions = packet->setup & 3;
#define DESCRIBE(d) \
  item->group_id[d] = 0; \
  item->range.global_offset[d] = implicit->global_offset[d]; \
  item->range.global_size[d] = packet->grid_size[d]; \
  item->range.local_size[d] = packet->group_size[d];
  DESCRIBE(0)
  DESCRIBE(1)
  DESCRIBE(2)
}
