// Runs wave.cl from plain C, after llvm-link has joined it to spir.bc.
#include <stdio.h>

#include "clforge.h"

enum { ITEMS = 4, SAMPLES = 8 * ITEMS };

void wave(const float *time, float *height);

static struct clforge_work_item item = {
    .range = {.dimensions = 1, .global_size = {ITEMS, 1, 1}, .local_size = {ITEMS, 1, 1}}};

// The only runtime hook that this kernel needs.
const struct clforge_work_item *__clforge_work_item(void) { return &item; }

int main(void) {
  float time[SAMPLES];
  float height[SAMPLES];
  for (int i = 0; i < SAMPLES; i++)
    time[i] = (float)i / 8;
  for (item.local_id[0] = 0; item.local_id[0] < ITEMS; item.local_id[0]++)
    wave(time, height);
  for (int i = 0; i < SAMPLES; i++)
    printf("%g %.9g\n", time[i], height[i]);
}
