// Sources, options and headers as programs give them.
#include "check.h"
#include <sys/stat.h>

#define STORE_X "kernel void k(global int *a) { *a = X; }"

static void write_file(const char *name, const char *text) {
  FILE *file = fopen(name, "w");
  HOLDS(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void options(void) {
  EQUAL(result_of(kernel_of(STORE_X, "-DX='0' -Werror -cl-strict-aliasing")), '0');
  EQUAL(result_of(kernel_of(STORE_X, "-D X='\\n'+' '")), '\n' + ' ');
  EQUAL(result_of(kernel_of(STORE_X, "-DX=sizeof(\\\"a\\n\\\")")), 3);
  EQUAL(result_of(kernel_of(STORE_X, "-DT='int' -DN='64' -DX=\\(T\\)N+\\'0\\'")), 64 + '0');
  EQUAL(result_of(kernel_of(STORE_X, "-DX=(uchar)\\\"\xe9\\\"[0]")), 0xe9);
  HOLDS(mkdir("o'neil \xe9", 0700) == 0);
  write_file("o'neil \xe9/x.h", "#define X 3\n");
  EQUAL(result_of(kernel_of("#include <x.h>\n" STORE_X, "-I \"o'neil \xe9\"")), 3);
}

static void bytes(void) {
  EQUAL(result_of(kernel_of("constant uchar s[] = \"\xe9\xff\";\n"
                            "#define X (sizeof s << 16 | s[0] << 8 | s[1])\n" STORE_X,
                            "")),
        0x3e9ff);
  static const char first[] = "#define X 2", rest[80] = "1\n" STORE_X "\0left over";
  cl_program program = MADE(clCreateProgramWithSource, context, 2, (const char *[]){first, rest},
                            (size_t[]){sizeof first, sizeof rest});
  OK(clBuildProgram(program, 0, NULL, "-Werror", NULL, NULL));
  EQUAL(result_of(MADE(clCreateKernel, program, "k")), 21);
}

static cl_program compiled(const char *text, const char *options, const char *name,
                           const char *header) {
  cl_program program = source(text), headers[] = {source(header), source("#include \"x.h\"")};
  const char *names[] = {name, "inner/other.h"};
  OK(clCompileProgram(program, 0, NULL, options, 2, headers, names, NULL, NULL));
  return program;
}

static int linked(cl_uint count, const cl_program *parts) {
  cl_program whole = MADE(clLinkProgram, context, 0, NULL, NULL, count, parts, NULL, NULL);
  return result_of(MADE(clCreateKernel, whole, "k"));
}

static void headers(void) {
  write_file("x.h", "#define X 1\n");
  write_file("through.h", "#include \"x.h\"\n");
  EQUAL(result_of(kernel_of("#include <x.h>\n" STORE_X, "")), 1);
  EQUAL(result_of(kernel_of("#include <x.h>\n" STORE_X, "-I \"o'neil \xe9\"")), 3);
  // The embedded header wins over each file, by whichever way it is reached, and is read once.
  const char *once = "#pragma once\nenum { X = 64 };";
  const char *texts[] = {"#include \"x.h\"\n#include <x.h>\n" STORE_X, "#include <x.h>\n" STORE_X,
                         "#include \"through.h\"\n" STORE_X,
                         "#include \"inner/other.h\"\n" STORE_X};
  for (int i = 0; i < 4; i++)
    EQUAL(linked(1, (cl_program[]){compiled(texts[i], "-I \"o'neil \xe9\"", "x.h", once)}), 64);
  cl_program part = compiled("#include \"../up.h\"\n" STORE_X, "", "../up.h", once);
  EQUAL(linked(1, &part), 64);
  part = compiled("#include </no/such.h>\n" STORE_X, "", "/no/such.h", once);
  EQUAL(linked(1, &part), 64);
}

static void inline_functions(void) {
  const char *text = "__attribute__((noinline)) inline int f(int x) { return 3 * x; }"
                     "inline __attribute__((overloadable, noinline)) int g(int x) { return f(x); }"
                     "inline __attribute__((optnone)) int h(int x) { return g(x) + 1; }\n"
                     "#define X h(get_global_size(0))\n" STORE_X;
  EQUAL(result_of(kernel_of(text, "")), 4);
  EQUAL(result_of(kernel_of(text, "-cl-opt-disable")), 4);
  EQUAL(result_of(kernel_of("inline " STORE_X, "-DX=5")), 5);
  // Each file calls its own.
  const char *header = "__attribute__((noinline)) inline int own(void) { return OWN; }";
  cl_program parts[] = {
      compiled("#include <x.h>\nint other(void) { return own(); }", "-DOWN=1", "x.h", header),
      compiled("#include <x.h>\nint other(void);\n#define X 10 * own() + other()\n" STORE_X,
               "-DOWN=2", "x.h", header)};
  EQUAL(linked(2, parts), 21);
}

// The builtin's other overloads stay in view, and one of the same type gives way.
static void overloads(void) {
  const char *text = "typedef struct { int a, b; } pair;"
                     "__attribute__((overloadable)) int max(pair p) { return max(p.a, p.b); }"
                     "__attribute__((overloadable)) int min(int a, int b) { return 100; }\n"
                     "#define X max((pair){3, 8}) + min(1, 2) + min(10u, 20u)\n" STORE_X;
  EQUAL(result_of(kernel_of(text, "")), 118);
  EQUAL(result_of(kernel_of(text, "-cl-std=CL3.0")), 118);
}

// Clang would compile complex products and quotients to calls of the C library.
static void complex_numbers(void) {
  const char *text = "kernel void k(global int *a) { _Complex float z = {*a + 3, 4};"
                     "  *a = 100 * __imag__(z * z) + rint(__real__(25 / z)); }";
  EQUAL(result_of(kernel_of(text, "-Werror")), 2403);
}

int main(void) {
  start_on("clforge");
  options();
  bytes();
  headers();
  inline_functions();
  overloads();
  complex_numbers();
}
