// A command ends once any event that it waits for has failed, and a failed launch never looks like
// a success.
#include "check.h"
#include <unistd.h>

static cl_kernel good, bad;
static cl_mem out;

static void launch(cl_kernel kernel, cl_uint count, const cl_event *after, cl_event *event) {
  size_t two = 2;
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &two, &two, count, after, event));
}

static cl_int read_on(cl_command_queue on, cl_uint count, const cl_event *after) {
  return clEnqueueReadBuffer(on, out, CL_TRUE, 0, 4, &(int){0}, count, after, NULL);
}

static void any_of_the_awaited(void) {
  for (int failing = 0; failing < 3; failing++) {
    cl_event gates[3], marker;
    for (int i = 0; i < 3; i++)
      gates[i] = MADE(clCreateUserEvent, context);
    OK(clEnqueueMarkerWithWaitList(queue, 3, gates, &marker));
    OK(clSetUserEventStatus(gates[failing], -1));
    OK(clFinish(queue));
    HOLDS(QUERY(cl_int, clGetEventInfo, marker, CL_EVENT_COMMAND_EXECUTION_STATUS) < 0);
    EQUAL(clWaitForEvents(3, gates), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  }
}

static void without_events(void) {
  launch(bad, ALONE);
  launch(good, ALONE);
  EQUAL(clFinish(queue), CL_OUT_OF_RESOURCES);
  HOLDS(strstr(cause, "barrier"));
  EQUAL(read_on(queue, 0, NULL), CL_OUT_OF_RESOURCES);
  OK(clFinish(queue));
  EQUAL(int_at(out, 0), 4);

  launch(bad, ALONE);
  REFUSED(CL_OUT_OF_RESOURCES, clEnqueueMapBuffer, queue, out, CL_TRUE, CL_MAP_READ, 0, 4, ALONE);

  // Work that is enqueued after a failure has been reported has its own outcome.
  launch(bad, ALONE);
  EQUAL(clFinish(queue), CL_OUT_OF_RESOURCES);
  launch(good, ALONE);
  EQUAL(int_at(out, 0), 4);

  cl_event gate = MADE(clCreateUserEvent, context);
  launch(good, 1, &gate, NULL);
  OK(clSetUserEventStatus(gate, -1));
  EQUAL(read_on(queue, 0, NULL), CL_OUT_OF_RESOURCES);
}

static void through_events(void) {
  cl_event event, read;
  int value;
  launch(bad, ALONE);
  OK(clEnqueueReadBuffer(queue, out, CL_FALSE, 0, 4, &value, 0, NULL, &read));
  EQUAL(clWaitForEvents(1, &read), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  OK(clFinish(queue));

  cl_command_queue second = MADE(clCreateCommandQueue, context, device, 0);
  launch(bad, 0, NULL, &event);
  OK(clEnqueueReadBuffer(second, out, CL_FALSE, 0, 4, &value, 1, &event, NULL));
  EQUAL(clFinish(second), CL_OUT_OF_RESOURCES);
  // A program that has seen the event fail is not told again.
  EQUAL(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  OK(clFinish(queue));
  OK(read_on(second, 0, NULL));
}

int main(void) {
  alarm(300);
  start_on("clforge");
  good = kernel_of("kernel void k(global int *a) { if (get_local_id(0)) *a = 4; }", "");
  bad = kernel_of("kernel void k(global int *a) {"
                  "  if (get_local_id(0)) { *a = 1; barrier(CLK_GLOBAL_MEM_FENCE); a[1] = 2; }"
                  "  else { a[2] = 3; barrier(CLK_LOCAL_MEM_FENCE); a[3] = *a; } }",
                  "");
  out = buffer_of(16, NULL);
  set(good, 0, out);
  set(bad, 0, out);
  any_of_the_awaited();
  without_events();
  through_events();
}
