// A program for `clforge capture`. Its first argument says what it does.
#include "../../../icd/tests/programs/check.h"

static void launch(cl_kernel kernel, size_t size) {
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, ALONE));
}

// One launch with a header, a macro, and every kind of argument.
static void every_kind(void) {
  cl_kernel kernel = kernel_of(
      "#include <pair.h>\n"
      "kernel void k(global int *all, global int *part, global const int *same, Pair pair,\n"
      "              read_only image2d_t image, sampler_t sampler, local int *shared) {\n"
      "  *shared = read_imagei(image, sampler, (int2)(5, 0)).y;\n"
      "  *part = pair.a + pair.b + *shared + ADDED;\n"
      "  all[1] = all[32] + same[0];\n"
      "}",
      "-I include -DADDED=1000");
  cl_mem all = buffer_of(256, (int[64]){10000});
  set(kernel, 0, all);
  set(kernel, 1,
      MADE(clCreateSubBuffer, all, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){128, 16}));
  set(kernel, 2, all);
  OK(clSetKernelArg(kernel, 3, 8, (int[]){1, 20}));
  set(kernel, 4,
      MADE(clCreateImage2D, context, CL_MEM_COPY_HOST_PTR,
           &(cl_image_format){CL_RGBA, CL_SIGNED_INT32}, 2, 1, 0, (int[8]){[5] = 300}));
  cl_sampler sampler =
      MADE(clCreateSampler, context, 0, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST);
  OK(clSetKernelArg(kernel, 5, sizeof(cl_sampler), &sampler));
  OK(clSetKernelArg(kernel, 6, 4, NULL));
  launch(kernel, 1);
  printf("%d\n", int_at(all, 1));
}

// Three launches, of which the last two round differently where they can fuse.
static void fused(void) {
  cl_mem data = buffer_of(4, &(float){0x1.001p0f}), out = buffer_of(4, &(float){0});
  const char *text = "kernel void k(global uchar *out, global float *x) {\n"
                     "  *(global float *)out = *x * *x - ONE;\n}";
  for (int n = 0; n < 3; n++) {
    cl_kernel kernel = kernel_of(text, n == 0 ? "-DONE=0.0f" : "-DONE=1.0f");
    set(kernel, 0, out), set(kernel, 1, data);
    launch(kernel, getenv("WIDER") ? 2 : 1);
  }
}

// The second launch reads one element that neither the host nor the first has written.
static void unwritten(void) {
  cl_mem data = buffer_of(16, NULL);
  OK(clEnqueueWriteBuffer(queue, data, CL_TRUE, 0, 4, &(int){1}, ALONE));
  cl_kernel first = kernel_of("kernel void k(global int *p) { p[1] = p[0]; }", "");
  cl_kernel second =
      kernel_of("kernel void k(global int *p) {\n p[0] = p[1];\n p[1] = p[3]; }", "");
  set(first, 0, data), set(second, 0, data);
  launch(first, 1), launch(second, 1);
}

// Eight launches that each write a MiB which no compression shrinks.
static void large(void) {
  cl_kernel kernel = kernel_of("kernel void k(global ulong *p) { ulong i = get_global_id(0);"
                               "ulong x = (p[i] + i) * 0x9e3779b97f4a7c15; p[i] = x ^ x >> 29; }",
                               "");
  set(kernel, 0, buffer_of(1 << 20, calloc(1, 1 << 20)));
  for (int n = 0; n < 8; n++)
    launch(kernel, 1 << 17);
  puts("done");
}

// A kernel that is linked with a function from another program, and has an embedded header.
static void linked(void) {
  cl_program header = source("int seven(void);");
  cl_program parts[] = {
      source("#include \"seven.h\"\nkernel void k(global int *p) { *p = seven(); }"),
      source("int seven(void) { return 7; }")};
  for (int n = 0; n < 2; n++)
    OK(clCompileProgram(parts[n], 0, NULL, "", 1, &header, &(const char *){"seven.h"}, NULL, NULL));
  cl_program whole = MADE(clLinkProgram, context, 0, NULL, "", 2, parts, NULL, NULL);
  EQUAL(result_of(MADE(clCreateKernel, whole, "k")), 7);
}

// Launches that get shared memory: through a struct and a list, at an offset, and then with a
// fault.
static void shared(void) {
  cl_kernel link = kernel_of(
      "kernel void k(global ulong *first, global int *second) { *first = (ulong)second; }", "");
  cl_kernel follow = kernel_of("typedef struct { global int *global *list; int at; } Lambda;\n"
                               "kernel void k(global int *middle, Lambda l) {\n"
                               "  middle[-1] = l.list[0][l.at] + 1;\n}",
                               "-cl-std=CL3.0");
  int *out = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 16, 0);
  int *data = MADE(EXTENSION(clDeviceMemAllocINTEL), context, device, NULL, 12, 0);
  struct {
    int **list, at;
  } lambda = {MADE(EXTENSION(clSharedMemAllocINTEL), context, device, NULL, 8, 0)};
  memset(out, 0, 16);
  *lambda.list = NULL;
  OK(EXTENSION(clEnqueueMemcpyINTEL)(queue, CL_TRUE, data, (int[]){6, 41}, 8, ALONE));
  OK(clSetKernelArgSVMPointer(link, 0, lambda.list));
  OK(EXTENSION(clSetKernelArgMemPointerINTEL)(link, 1, data + 1));
  launch(link, 1);
  OK(clSetKernelArgSVMPointer(follow, 0, out + 2));
  for (; lambda.at < 3; lambda.at++) {
    OK(clSetKernelArg(follow, 1, sizeof lambda, &lambda));
    launch(follow, 1);
    OK(clFinish(queue));
    if (!getenv("FAULTY"))
      break;
  }
  EQUAL(getenv("FAULTY") || out[1] == 42, 1);
  if (getenv("SYSTEM")) {
    *lambda.list = (int[1]){0};
    launch(follow, 1);
    OK(clFinish(queue));
  }
}

int main(int count, char **words) {
  start_on("clforge");
  const char *mode = words[1];
  if (!strcmp(mode, "every"))
    every_kind();
  if (!strcmp(mode, "fused"))
    fused();
  if (!strcmp(mode, "unwritten"))
    unwritten();
  if (!strcmp(mode, "linked"))
    linked();
  if (!strcmp(mode, "shared"))
    shared();
  if (!strcmp(mode, "large"))
    large();
  if (!strcmp(mode, "crash"))
    result_of(kernel_of("kernel void k(global int *p) { p[1L << 40] = 1; }", ""));
  if (!strcmp(mode, "gated")) {
    cl_event gate = MADE(clCreateUserEvent, context);
    cl_kernel kernel = kernel_of("kernel void k(global int *p) { ++*p; }", "");
    set(kernel, 0, buffer_of(4, &(int){1}));
    OK(clEnqueueTask(queue, kernel, 1, &gate, NULL));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
  }
  OK(clFinish(queue));
}
