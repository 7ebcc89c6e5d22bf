// The launch of a grid, which the models of NVIDIA's and AMD's GPUs share.

const private struct clforge_work_item *__clforge_work_item(void);

// Fills the last argument of a launch entry. A model runs the whole NDRange as one grid, whose
// blocks may differ in size.
void model_describe_grid(private struct clforge_work_item *grid) {
  *grid = (struct clforge_work_item){.range = __clforge_work_item()->range};
}

ulong model_readsteadycounter(void) { return clock_read_device(); }
