// What the models of NVIDIA's and AMD's GPUs share.

// What an instruction set leaves undefined.
#define JUNK 0xdeadbeefU

const private struct clforge_work_item *__clforge_work_item(void);

// One grid covers the whole range, and its blocks may differ in size.
void model_describe_grid(private struct clforge_work_item *grid) {
  *grid = (struct clforge_work_item){.range = __clforge_work_item()->range};
}
