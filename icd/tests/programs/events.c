// User events, callbacks, profiling, and the lives of objects.
#include "check.h"

static char heard[16];

static void on_status(cl_event event, cl_int status, void *letter) {
  strcat(heard, status < 0 ? "!" : letter);
}
static void on_buffer(cl_mem buffer, void *letter) { strcat(heard, letter); }
static void on_context(cl_context context, void *letter) { strcat(heard, letter); }

static cl_int status_of(cl_event event) {
  return QUERY(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

int main(void) {
  start_on("clforge");
  cl_command_queue second = MADE(clCreateCommandQueue, context, device, 0);
  cl_mem buffer = buffer_of(4, &(int){1});
  cl_event gate = MADE(clCreateUserEvent, context), write, read;
  int value = 7, seen = 0;
  OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 4, &value, 1, &gate, &write));
  OK(clEnqueueReadBuffer(second, buffer, CL_FALSE, 0, 4, &seen, 1, &write, &read));
  OK(clSetEventCallback(write, CL_COMPLETE, on_status, "c"));
  OK(clSetEventCallback(write, CL_RUNNING, on_status, "r"));
  HOLDS(status_of(write) >= CL_SUBMITTED && status_of(read) >= CL_SUBMITTED);
  EQUAL(clGetEventProfilingInfo(write, CL_PROFILING_COMMAND_END, 0, NULL, NULL),
        CL_PROFILING_INFO_NOT_AVAILABLE);
  // The enqueued commands retain the objects that they need.
  OK(clSetMemObjectDestructorCallback(buffer, on_buffer, "1"));
  OK(clSetMemObjectDestructorCallback(buffer, on_buffer, "2"));
  OK(clReleaseCommandQueue(second));
  value = 8;
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EQUAL(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
  OK(clWaitForEvents(1, &read));
  OK(clFinish(queue));
  EQUAL(seen, 8);
  OK(clReleaseMemObject(buffer));
  HOLDS(strcmp(heard, "rc21") == 0);

  cl_ulong earlier = 0;
  for (cl_uint query = CL_PROFILING_COMMAND_QUEUED; query <= CL_PROFILING_COMMAND_END; query++) {
    cl_ulong time = QUERY(cl_ulong, clGetEventProfilingInfo, write, query);
    HOLDS(time > earlier);
    earlier = time;
  }

  // A failure ends the commands that wait for it, and no others.
  heard[0] = 0;
  cl_event failing = MADE(clCreateUserEvent, context), skipped;
  buffer = buffer_of(4, &(int){1});
  OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 4, &value, 1, &failing, &skipped));
  OK(clSetEventCallback(skipped, CL_COMPLETE, on_status, "c"));
  OK(clSetUserEventStatus(failing, -1));
  EQUAL(int_at(buffer, 0), 1);
  HOLDS(status_of(skipped) < 0 && strcmp(heard, "!") == 0);

  cl_context other = MADE(clCreateContext, NULL, 1, &device, NULL, NULL);
  OK(clSetContextDestructorCallback(other, on_context, "x"));
  buffer = MADE(clCreateBuffer, other, 0, 4, NULL);
  OK(clReleaseContext(other));
  HOLDS(strcmp(heard, "!") == 0);
  OK(clReleaseMemObject(buffer));
  HOLDS(strcmp(heard, "!x") == 0);
}
