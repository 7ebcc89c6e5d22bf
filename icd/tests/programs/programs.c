// Builds, logs, binaries, separate links, and what a kernel says of itself.
#include "check.h"
#include <fenv.h>

static char text[4096];

static const char *log_of(cl_program program) {
  OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL));
  return text;
}

static void builds(void) {
  cl_program program = source("\nkernel void k(global int *a) { *a = VALUE; }");
  EQUAL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
  HOLDS(strstr(log_of(program), ":2:37: error: use of undeclared identifier 'VALUE'"));
  EQUAL(clBuildProgram(program, 0, NULL, "-o x", NULL, NULL), CL_INVALID_BUILD_OPTIONS);
  OK(clBuildProgram(program, 0, NULL, "-D \"VALUE=3 + 4\"", NULL, NULL));
  cl_kernel kernel = MADE(clCreateKernel, program, "k");
  EQUAL(result_of(kernel), 7);
  EQUAL(clBuildProgram(program, 0, NULL, "-DVALUE=1", NULL, NULL), CL_INVALID_OPERATION);
  // A source as editors save it: with a byte order mark, Latin-1 and CRLF.
  EQUAL(result_of(
            kernel_of("\xef\xbb\xbf// caf\xe9\r\nkernel void k(global int *a) { *a = 2; }", "")),
        2);

  // Each program has its own variables, though the two share their code.
  const char *counter = "global int n = 4; kernel void k(global int *a) { *a = ++n; }";
  kernel = kernel_of(counter, "-cl-std=CL3.0");
  HOLDS(result_of(kernel) == 5 && result_of(kernel) == 6);
  EQUAL(result_of(kernel_of(counter, "-cl-std=CL3.0")), 5);
}

static void includes(void) {
  for (int value = 1; value <= 2; value++) {
    FILE *header = fopen("value.h", "w");
    HOLDS(header && fprintf(header, "#define VALUE %d\n", value) > 0 && fclose(header) == 0);
    EQUAL(result_of(kernel_of("#include <value.h>\nkernel void k(global int *a) { *a = VALUE; }",
                              "-I .")),
          value);
  }
}

// Copies a program through its binary, and checks that damaged copies of that are refused.
static cl_program copy_of(cl_program program) {
  size_t size = QUERY(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  unsigned char *bytes = malloc(size);
  const unsigned char **list = (const unsigned char **)&bytes;
  OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL));
  for (size_t at = 0; at < size; at += 7) {
    bytes[at] ^= 1;
    REFUSED(CL_INVALID_BINARY, clCreateProgramWithBinary, context, 1, &device, &size, list, NULL);
    bytes[at] ^= 1;
    REFUSED(CL_INVALID_BINARY, clCreateProgramWithBinary, context, 1, &device,
            &(size_t){at + 1 - (at + 1 == size)}, list, NULL);
  }
  program = MADE(clCreateProgramWithBinary, context, 1, &device, &size, list, NULL);
  free(bytes);
  return program;
}

static void links(void) {
  cl_program header = source("int twice(int);");
  cl_program user =
      source("#include \"my/twice.h\"\nkernel void k(global int *a) { *a = twice(21); }");
  cl_program helper = source("int twice(int x) { return rotate(x, 1); }");
  EQUAL(
      clCompileProgram(user, 0, NULL, NULL, 1, &header, (const char *[]){"../twice.h"}, NULL, NULL),
      CL_COMPILE_PROGRAM_FAILURE);
  OK(clCompileProgram(user, 0, NULL, NULL, 1, &header, (const char *[]){"my/twice.h"}, NULL, NULL));
  OK(clCompileProgram(helper, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
  cl_program failed = clLinkProgram(context, 0, NULL, NULL, 1, &user, NULL, NULL, &status);
  EQUAL(status, CL_LINK_PROGRAM_FAILURE);
  HOLDS(strstr(log_of(failed), "no definition of twice"));

  cl_program library =
      MADE(clLinkProgram, context, 0, NULL, "-create-library", 1, &helper, NULL, NULL);
  cl_program parts[] = {copy_of(user), copy_of(library)};
  cl_program whole = copy_of(MADE(clLinkProgram, context, 0, NULL, NULL, 2, parts, NULL, NULL));
  OK(clBuildProgram(whole, 0, NULL, NULL, NULL, NULL));
  EQUAL(result_of(MADE(clCreateKernel, whole, "k")), 42);
}

static void descriptions(void) {
  cl_kernel kernel =
      kernel_of("kernel __attribute__((vec_type_hint(uint2), reqd_work_group_size(5, 4, 1)))"
                "void k(global uint *a, constant float4 *restrict table) {"
                "  local int own[9]; own[get_local_id(0)] = 1;"
                "  *a = own[0] * 100 * get_num_sub_groups() + get_max_sub_group_size(); }",
                "-cl-std=CL3.0 -cl-kernel-arg-info");
  OK(clGetKernelInfo(kernel, CL_KERNEL_ATTRIBUTES, sizeof text, text, NULL));
  HOLDS(strcmp(text, "reqd_work_group_size(5,4,1) vec_type_hint(uint2)") == 0);
  OK(clGetKernelArgInfo(kernel, 1, CL_KERNEL_ARG_NAME, sizeof text, text, NULL));
  HOLDS(strcmp(text, "table") == 0);
  EQUAL(QUERY(cl_uint, clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
        CL_KERNEL_ARG_ADDRESS_CONSTANT);
  EQUAL(QUERY(cl_ulong, clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_TYPE_QUALIFIER),
        CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
  EQUAL(QUERY(cl_ulong, clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE), 36);

  size_t sizes[] = {5, 4};
  cl_mem out = buffer_of(4, NULL);
  set(kernel, 0, out);
  set(kernel, 1, NULL);
  OK(clEnqueueNDRangeKernel(queue, MADE(clCloneKernel, kernel), 2, NULL, sizes, NULL, ALONE));
  EQUAL(int_at(out, 0) / 100, QUERY(size_t, clGetKernelSubGroupInfo, kernel, device,
                                    CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 16, sizes));
  EQUAL(int_at(out, 0) % 100, QUERY(size_t, clGetKernelSubGroupInfo, kernel, device,
                                    CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, 16, sizes));
}

int main(void) {
  // The driver's threads start in this mode, and must leave it.
  fesetround(FE_UPWARD);
  start_on("clforge");
  EQUAL(result_of(kernel_of("kernel void k(global float *a) { *a = (*a + 1) + 0x1p-30f; }", "")),
        0x3f800000);
  builds();
  includes();
  links();
  descriptions();
  printf("before\n");
  OK(clEnqueueTask(
      queue, kernel_of("kernel void k() { printf(\"%.1v2hlf\\n\", (float2)(0.51f, 2)); }", ""),
      ALONE));
  OK(clFinish(queue));
  printf("after\n");
}
