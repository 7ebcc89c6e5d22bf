// Helpers for the test programs. Each program ends with status 0 if all its checks hold.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static _Thread_local cl_int status;
// The last message that the context's callback received on this thread.
static _Thread_local char cause[4096];

static inline void equal(long got, long expected, const char *what, int line) {
  if (got == expected)
    return;
  fprintf(stderr, "line %d: %s is %ld, not %ld. %s\n", line, what, got, expected, cause);
  exit(1);
}

#define EQUAL(got, expected) equal((long)(got), (long)(expected), #got, __LINE__)
#define HOLDS(truth) EQUAL(!!(truth), 1)
#define OK(call) EQUAL(call, CL_SUCCESS)
// Makes a call whose last argument is the status, requires success, and gives its result.
#define MADE(call, ...) \
  ({ \
    __auto_type made = call(__VA_ARGS__, &status); \
    OK(status); \
    made; \
  })
#define REFUSED(code, call, ...) (HOLDS(!call(__VA_ARGS__, &status)), EQUAL(status, code))
#define QUERY(type, call, ...) \
  ({ \
    type value; \
    OK(call(__VA_ARGS__, sizeof(type), &value, NULL)); \
    value; \
  })
#define ALONE 0, NULL, NULL
// The platform's function of an extension.
#define EXTENSION(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(platform, #name))

static inline void hear(const char *text, const void *more, size_t size, void *data) {
  snprintf(cause, sizeof cause, "%s", text);
}

// Takes the platform whose name contains `name`.
static inline void start_on(const char *name) {
  cl_platform_id all[8];
  cl_uint count;
  OK(clGetPlatformIDs(8, all, &count));
  platform = NULL;
  for (cl_uint i = 0; i < count; i++) {
    char text[256];
    OK(clGetPlatformInfo(all[i], CL_PLATFORM_NAME, sizeof text, text, NULL));
    platform = strstr(text, name) ? all[i] : platform;
  }
  HOLDS(platform);
  OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
  context = MADE(clCreateContext, NULL, 1, &device, hear, NULL);
  queue = MADE(clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE);
}

static inline cl_program source(const char *text) {
  return MADE(clCreateProgramWithSource, context, 1, &text, NULL);
}

// Builds a source, and gives its kernel `k`.
static inline cl_kernel kernel_of(const char *text, const char *options) {
  cl_program program = source(text);
  OK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
  cl_kernel kernel = MADE(clCreateKernel, program, "k");
  OK(clReleaseProgram(program));
  return kernel;
}

static inline cl_mem buffer_of(size_t size, void *bytes) {
  return MADE(clCreateBuffer, context, bytes ? CL_MEM_COPY_HOST_PTR : 0, size, bytes);
}

static inline void set(cl_kernel kernel, cl_uint index, cl_mem memory) {
  OK(clSetKernelArg(kernel, index, sizeof(cl_mem), &memory));
}

static inline int int_at(cl_mem buffer, size_t index) {
  int value;
  OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 4 * index, 4, &value, ALONE));
  return value;
}

// What one work-item of a kernel leaves in its first argument.
static inline int result_of(cl_kernel kernel) {
  cl_mem out = buffer_of(4, &(int){0});
  set(kernel, 0, out);
  OK(clEnqueueTask(queue, kernel, ALONE));
  int value = int_at(out, 0);
  OK(clReleaseMemObject(out));
  return value;
}
