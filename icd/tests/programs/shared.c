// Shared virtual memory at each level, and unified shared memory.
#include "check.h"
#include <stdatomic.h>

typedef struct node {
  struct node *next;
  int value;
} node;

static const char *const SUM =
    "typedef struct node { global struct node *next; int value; } node;\n"
    "kernel void k(global int *sum, global node *at) { for (; at; at = at->next) *sum += "
    "at->value; }";

// A list with a node from each kind of allocation, and from the stack.
static void lists(void) {
  cl_kernel kernel = kernel_of(SUM, "-cl-std=CL3.0");
  node last = {NULL, 1};
  node *fine = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 2 * sizeof last, 4096);
  node *coarse = clSVMAlloc(context, 0, sizeof last, 0);
  node *unified = MADE(EXTENSION(clDeviceMemAllocINTEL), context, device, NULL, sizeof last, 0);
  EQUAL((size_t)fine % 4096, 0);
  fine[1] = (node){coarse, 20};
  OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, coarse, sizeof last, ALONE));
  *coarse = (node){unified, 300};
  OK(clEnqueueSVMUnmap(queue, coarse, ALONE));
  OK(EXTENSION(clEnqueueMemcpyINTEL)(queue, CL_TRUE, unified, &(node){&last, 4000}, sizeof last,
                                     ALONE));
  OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(node *), &coarse));
  OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, 4,
                         &(cl_bool){1}));
  OK(clSetKernelArgSVMPointer(kernel, 1, fine + 1));
  EQUAL(result_of(kernel), 4321);
  OK(clSetKernelArgSVMPointer(kernel, 1, &last));
  EQUAL(result_of(kernel), 1);
  OK(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 1, unified));
  EQUAL(result_of(kernel), 4001);

  clGetMemAllocInfoINTEL_fn info = EXTENSION(clGetMemAllocInfoINTEL);
  EQUAL(QUERY(void *, info, context, &unified->value, CL_MEM_ALLOC_BASE_PTR_INTEL), unified);
  EQUAL(QUERY(cl_uint, info, context, unified, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_DEVICE_INTEL);
  EQUAL(QUERY(cl_uint, info, context, &last, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_UNKNOWN_INTEL);
  REFUSED(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 2 * sizeof last,
          coarse);
  EQUAL(EXTENSION(clMemFreeINTEL)(context, &last), CL_INVALID_VALUE);
  OK(EXTENSION(clMemBlockingFreeINTEL)(context, unified));
  OK(clEnqueueSVMFree(queue, 1, (void *[]){coarse}, NULL, NULL, ALONE));
  clSVMFree(context, fine);
}

// The host and a running kernel take turns with a counter.
static void atomics(void) {
  enum { TURNS = 20 };
  cl_kernel kernel = kernel_of(
      "kernel void k(global atomic_int *n, int end) {\n"
      "  for (int own = 0; own < end; own += 2) {\n"
      "    while (atomic_load_explicit(n, memory_order_acquire, memory_scope_all_devices) != own) "
      "{}\n"
      "    atomic_fetch_add_explicit(n, 1, memory_order_release, memory_scope_all_devices);\n"
      "  }\n"
      "}",
      "-cl-std=CL3.0");
  atomic_int *counter =
      clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 4, 0);
  *counter = 0;
  OK(clSetKernelArgSVMPointer(kernel, 0, counter));
  OK(clSetKernelArg(kernel, 1, 4, &(int){TURNS}));
  OK(clEnqueueTask(queue, kernel, ALONE));
  OK(clFlush(queue));
  for (int own = 1; own < TURNS; own += 2) {
    while (*counter != own)
      continue;
    ++*counter;
  }
  OK(clFinish(queue));
  EQUAL(*counter, TURNS);
}

// A command that waits keeps the memory that it names, although the program frees that.
static void early_free(void) {
  enum { SIZE = 64 << 20 };
  char *memory = MADE(EXTENSION(clSharedMemAllocINTEL), context, NULL, NULL, SIZE, 0), last = 0;
  cl_event gate = MADE(clCreateUserEvent, context);
  OK(EXTENSION(clEnqueueMemFillINTEL)(queue, memory, "x", 1, SIZE, 1, &gate, NULL));
  OK(EXTENSION(clEnqueueMemcpyINTEL)(queue, CL_FALSE, &last, memory + SIZE - 1, 1, ALONE));
  OK(EXTENSION(clMemFreeINTEL)(context, memory));
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clFinish(queue));
  EQUAL(last, 'x');
}

int main(void) {
  start_on("clforge");
  lists();
  atomics();
  early_free();
}
