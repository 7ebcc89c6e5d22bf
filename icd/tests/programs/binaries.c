// With the argument `write`, saves a program binary of each type in the working folder. With
// `read`, loads those binaries, runs their kernels, and prints the results.
#include "check.h"

static const char *const KERNEL =
    "int scaled(int);"
    "kernel __attribute__((reqd_work_group_size(4, 1, 1))) void k(global int *out, int n) {"
    "  local int shared[4]; size_t i = get_local_id(0);"
    "  shared[i] = scaled(n + i); barrier(CLK_LOCAL_MEM_FENCE); out[i] = shared[3 - i]; }";
static const char *const HELPER = "int scaled(int x) { return 1000 * log((float)x) + clz(x); }";

static void save(cl_program program, const char *name) {
  size_t size = QUERY(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  unsigned char *bytes = malloc(size);
  OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL));
  FILE *file = fopen(name, "wb");
  HOLDS(file);
  EQUAL(fwrite(bytes, 1, size, file), size);
  EQUAL(fclose(file), 0);
  free(bytes);
}

static cl_program load(const char *name, cl_program_binary_type type) {
  static unsigned char bytes[1 << 16];
  FILE *file = fopen(name, "rb");
  HOLDS(file);
  size_t size = fread(bytes, 1, sizeof bytes, file);
  cl_program program = MADE(clCreateProgramWithBinary, context, 1, &device, &size,
                            (const unsigned char *[]){bytes}, NULL);
  EQUAL(
      QUERY(cl_program_binary_type, clGetProgramBuildInfo, program, device, CL_PROGRAM_BINARY_TYPE),
      type);
  return program;
}

static cl_program compiled(const char *text) {
  cl_program program = source(text);
  OK(clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
  return program;
}

static cl_program linked(cl_program first, cl_program second) {
  return MADE(clLinkProgram, context, 0, NULL, NULL, 2, (cl_program[]){first, second}, NULL, NULL);
}

static void write_all(void) {
  cl_program object = compiled(KERNEL), helper = compiled(HELPER);
  cl_program library =
      MADE(clLinkProgram, context, 0, NULL, "-create-library", 1, &helper, NULL, NULL);
  save(object, "object.bin");
  save(library, "library.bin");
  save(linked(object, library), "executable.bin");
}

static void run(cl_program program) {
  cl_kernel kernel = MADE(clCreateKernel, program, "k");
  cl_mem out = buffer_of(16, NULL);
  set(kernel, 0, out);
  OK(clSetKernelArg(kernel, 1, sizeof(int), &(int){2}));
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){4}, &(size_t){4}, ALONE));
  printf("%d %d %d %d\n", int_at(out, 0), int_at(out, 1), int_at(out, 2), int_at(out, 3));
}

static void read_all(void) {
  cl_program executable = load("executable.bin", CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
  cl_program object = load("object.bin", CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
  cl_program library = load("library.bin", CL_PROGRAM_BINARY_TYPE_LIBRARY);
  OK(clBuildProgram(executable, 0, NULL, NULL, NULL, NULL));
  run(executable);
  run(linked(object, library));
  // A saved part also links with a part that is compiled now.
  run(linked(object, compiled(HELPER)));
  run(linked(compiled(KERNEL), library));
}

int main(int count, char **arguments) {
  EQUAL(count, 2);
  start_on("clforge");
  if (strcmp(arguments[1], "write") == 0)
    write_all();
  else
    read_all();
}
