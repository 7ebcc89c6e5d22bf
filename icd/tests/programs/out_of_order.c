// An out-of-order queue overlaps its commands, unless an event, a marker or a barrier orders them.
#include "check.h"
#include <unistd.h>

static int state_of(cl_event event) {
  return QUERY(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

// Each launch ends only once all three have started.
static void overlap(void) {
  cl_kernel kernel = kernel_of("kernel void k(global atomic_int *started) {\n"
                               "  atomic_fetch_add(started, 1);\n"
                               "  while (atomic_load(started) < 3) {}\n"
                               "}",
                               "-cl-std=CL3.0");
  cl_mem started = buffer_of(4, &(int){0});
  set(kernel, 0, started);
  for (int n = 0; n < 3; n++)
    OK(clEnqueueTask(queue, kernel, ALONE));
  OK(clFinish(queue));
  EQUAL(int_at(started, 0), 3);
}

static void order(void) {
  cl_kernel kernel =
      kernel_of("kernel void k(global int *a, int digit) { *a = *a * 10 + digit; }", "");
  cl_mem digits = buffer_of(4, &(int){0});
  cl_event gate = MADE(clCreateUserEvent, context), held, free, marker, last;
  set(kernel, 0, digits);
  OK(clSetKernelArg(kernel, 1, 4, &(int){2}));
  OK(clEnqueueTask(queue, kernel, 1, &gate, &held));
  // A marker waits for all earlier commands, and holds up no later one.
  OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
  OK(clSetKernelArg(kernel, 1, 4, &(int){1}));
  OK(clEnqueueTask(queue, kernel, 0, NULL, &free));
  OK(clWaitForEvents(1, &free));
  OK(clEnqueueBarrierWithWaitList(queue, ALONE));
  OK(clSetKernelArg(kernel, 1, 4, &(int){3}));
  OK(clEnqueueTask(queue, kernel, 0, NULL, &last));
  HOLDS(state_of(held) > CL_RUNNING && state_of(marker) > CL_RUNNING &&
        state_of(last) > CL_RUNNING);
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clFinish(queue));
  EQUAL(int_at(digits, 0), 123);
}

int main(void) {
  // Launches that do not overlap would never end.
  alarm(300);
  start_on("clforge");
  queue = MADE(clCreateCommandQueue, context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  overlap();
  order();
}
