// A forked child uses the driver, whatever its parent had done with it by then.
#include "check.h"
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ITEMS = 1 << 14 };
static const char *const TRIPLE =
    "kernel void k(global int *a) { a[get_global_id(0)] = 3 * get_global_id(0); }";
static cl_kernel inherited;
static cl_event gate, waiting;
static atomic_bool is_done;

static void in_child(void (*work)(void)) {
  pid_t child = fork();
  if (child == 0) {
    alarm(300);
    work();
    _exit(0);
  }
  int ending = -1;
  EQUAL(waitpid(child, &ending, 0), child);
  EQUAL(ending, 0);
}

// Launches a kernel with work-groups for every core.
static void launch(cl_command_queue on, cl_kernel kernel) {
  cl_mem out = buffer_of(sizeof(int[ITEMS]), NULL);
  int last;
  set(kernel, 0, out);
  OK(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &(size_t){ITEMS}, &(size_t){64}, ALONE));
  OK(clEnqueueReadBuffer(on, out, CL_TRUE, sizeof(int[ITEMS - 1]), 4, &last, ALONE));
  EQUAL(last, 3 * (ITEMS - 1));
  OK(clReleaseMemObject(out));
}

static void with_own_context(void) {
  start_on("clforge");
  launch(queue, kernel_of(TRIPLE, ""));
}

static void with_inherited_objects(void) { launch(queue, inherited); }

static void with_a_child_too(void) {
  with_inherited_objects();
  in_child(with_inherited_objects);
  OK(clReleaseCommandQueue(queue));
}

// The command goes on in the parent alone.
static void with_a_pending_command(void) {
  EQUAL(clWaitForEvents(1, &waiting), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EQUAL(clFinish(queue), CL_OUT_OF_RESOURCES);
  HOLDS(strstr(cause, "forked"));
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  with_inherited_objects();
}

static void *keep_busy(void *unused) {
  cl_command_queue own = MADE(clCreateCommandQueue, context, device, 0);
  while (!is_done)
    launch(own, kernel_of(TRIPLE, ""));
  return NULL;
}

int main(void) {
  in_child(with_own_context);
  start_on("clforge");
  HOLDS(QUERY(cl_uint, clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS) > 0);
  in_child(with_own_context);
  launch(queue, inherited = kernel_of(TRIPLE, ""));
  in_child(with_own_context);
  in_child(with_a_child_too);

  gate = MADE(clCreateUserEvent, context);
  OK(clEnqueueMarkerWithWaitList(queue, 1, &gate, &waiting));
  in_child(with_a_pending_command);
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clWaitForEvents(1, &waiting));

  pthread_t other;
  OK(pthread_create(&other, NULL, keep_busy, NULL));
  for (int i = 0; i < 20; i++)
    in_child(with_own_context);
  is_done = 1;
  OK(pthread_join(other, NULL));
}
