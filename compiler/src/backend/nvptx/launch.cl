// Reads a launch from the special registers of PTX. A grid has no offset, and does not say how many
// dimensions it has, so that is the number up to the last one of more than one work-item.
#define REGISTERS(name) \
  {__nvvm_read_ptx_sreg_##name##_x(), __nvvm_read_ptx_sreg_##name##_y(), \
   __nvvm_read_ptx_sreg_##name##_z()}

void describe_launch(private struct clforge_work_item *item) {
  const ulong size[3] = REGISTERS(ntid);
  const ulong groups[3] = REGISTERS(nctaid);
  const ulong all[3] = {size[0] * groups[0], size[1] * groups[1], size[2] * groups[2]};
  item->range.dimensions = all[2] > 1 ? 3 : all[1] > 1 ? 2 : 1;
#define DESCRIBE(d) \
  item->range.global_offset[d] = item->group_id[d] = 0; \
  item->range.global_size[d] = all[d]; \
  item->range.local_size[d] = size[d];
  DESCRIBE(0)
  DESCRIBE(1)
  DESCRIBE(2)
}
