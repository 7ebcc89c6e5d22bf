// Many threads build, create, launch and release at once, on a shared queue and on their own.
#include "check.h"
#include <pthread.h>

enum { THREADS = 8, ROUNDS = 200, ITEMS = 96 };

static cl_mem total;

static void *work(void *own) {
  int id = *(int *)own;
  char options[32];
  snprintf(options, sizeof options, "-DID=%d", id % 3);
  cl_kernel kernel =
      kernel_of("kernel void k(global int *a, global int *total, local int *ids) {"
                "  ids[get_local_id(0)] = *a + ID; barrier(CLK_LOCAL_MEM_FENCE);"
                "  a[1 + get_global_id(0)] = ids[7 - get_local_id(0)]; atomic_inc(total); }",
                options);
  set(kernel, 1, total);
  OK(clSetKernelArg(kernel, 2, 32, NULL));
  for (int round = 0; round < ROUNDS; round++) {
    cl_command_queue second = MADE(clCreateCommandQueue, context, device, 0);
    cl_mem buffer = buffer_of(4UL * (1 + ITEMS), (int[1 + ITEMS]){1000 * id + round});
    cl_event event;
    set(kernel, 0, buffer);
    OK(clEnqueueNDRangeKernel(second, kernel, 1, NULL, &(size_t){ITEMS}, &(size_t){8}, 0, NULL,
                              &event));
    OK(clReleaseCommandQueue(second));
    OK(clEnqueueBarrierWithWaitList(queue, 1, &event, NULL));
    OK(clReleaseEvent(event));
    EQUAL(int_at(buffer, 1 + round % ITEMS), 1000 * id + round + id % 3);
    OK(clReleaseMemObject(buffer));
  }
  return NULL;
}

int main(void) {
  start_on("clforge");
  total = buffer_of(4, &(int){0});
  pthread_t threads[THREADS];
  int ids[THREADS];
  // Far too small a stack for LLVM.
  pthread_attr_t small;
  OK(pthread_attr_init(&small) || pthread_attr_setstacksize(&small, 1 << 17));
  for (int i = 0; i < THREADS; i++) {
    ids[i] = i;
    OK(pthread_create(&threads[i], &small, work, &ids[i]));
  }
  for (int i = 0; i < THREADS; i++)
    OK(pthread_join(threads[i], NULL));
  EQUAL(int_at(total, 0), THREADS * ROUNDS * ITEMS);
}
