// Each extension that the device lists works with no option, and under each -cl-std.
#include "check.h"

// A kernel for one sub-group of four work-items. Each line that goes wrong leaves its number.
static const char *const USES =
    "#line 1\n"
    "#define CHECK(truth) if (!(truth)) *wrong = __LINE__;\n"
    "kernel void levels(read_only image2d_t from, write_only image2d_t to, sampler_t how) {\n"
    "  write_imagef(to, (int2)0, get_image_num_mip_levels(from),\n"
    "               read_imagef(from, how, (float2)0, get_image_channel_order(to) == CLK_sRGBA));\n"
    "}\n"
    "kernel void k(global int *wrong, global float *sum) {\n"
    "  int id = get_sub_group_local_id();\n"
    "  CHECK(bit_reverse(1u) == 1u << 31 && bitfield_insert(0, 3, 4, 2) == 48)\n"
    "  CHECK(dot((uchar4)2, (uchar4)3) == 24 && dot_acc_sat_4x8packed_uu_uint(2u, 3u, 1u) == 7)\n"
    "  CHECK(get_sub_group_size() == 4 && get_enqueued_num_sub_groups() == 1)\n"
    "  CHECK(sub_group_reduce_add(id) == 6 && sub_group_broadcast((char2)id, 2u).y == 2)\n"
    "  CHECK(sub_group_ballot(id & 1).x == 10 && get_sub_group_eq_mask().x == 1u << id)\n"
    "  CHECK(sub_group_clustered_reduce_max(id, 2u) == (id | 1))\n"
    "  CHECK(sub_group_non_uniform_reduce_mul(id + 1) == 24)\n"
    "  CHECK(sub_group_elect() == (id == 0))\n"
    "  CHECK(sub_group_shuffle(id, 3u) == 3)\n"
    "  int below = sub_group_shuffle_up(id, 1u), next = sub_group_clustered_rotate(id, 1, 4u);\n"
    "  CHECK((id == 0 || below == id - 1) && next == (id + 1) % 4)\n"
    "  CHECK(intel_sub_group_shuffle_xor((float2)id, 1u).y == (id ^ 1))\n"
    "  CHECK(amd_bfe(0xabcdu, 4u, 8u) == 0xbc && amd_bytealign(0x11u, 0x22000000u, 3u) == 0x1122)\n"
    "  volatile global atomic_float *total = (volatile global atomic_float *)sum;\n"
    "  atomic_fetch_add(total, 1.5f);\n"
    "  atomic_fetch_max_explicit(total, 1.0f, memory_order_relaxed, memory_scope_device);\n"
    "  sub_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_sub_group);\n"
    "  CHECK(atomic_load_explicit(total, memory_order_acquire) == 6)\n"
    "}";

// OpenCL C 1.2 reserves none of these names.
static const char *const OWN_NAMES =
    "constant int bit_reverse[] = {0, 2, 1, 3};\n"
    "typedef struct { int value; } atomic_float;\n"
    "typedef enum memory_order { memory_order_relaxed = 30 } memory_order;\n"
    "int atomic_load(atomic_float *from) { return from->value; }\n"
    "int sub_group_elect(void) { return 400; }\n"
    "__attribute__((overloadable)) int clamp(atomic_float x) { return x.value; }\n"
    "kernel void k(global int *a) {\n"
    "  atomic_float one = {1};\n"
    "  *a = bit_reverse[atomic_load(&one)] + memory_order_relaxed + sub_group_elect() +\n"
    "       clamp(9000, clamp(one), 5000);\n"
    "}";

int main(void) {
  static char names[4096], text[1 << 14];
  start_on("clforge");
  OK(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof names, names, NULL));
  HOLDS(!strstr(names, "cl_intel_subgroups"));
  setenv("CLFORGE_INTEL_SUBGROUPS", "1", 1);
  OK(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof names, names, NULL));
  HOLDS(strstr(names, "cl_intel_subgroups_long"));
  char *end = text;
  for (char *name = strtok(names, " "); name; name = strtok(NULL, " "))
    end += sprintf(end, "#ifndef %s\n#error %s\n#endif\n#pragma OPENCL EXTENSION %s : enable\n",
                   name, name, name);
  strcpy(end, USES);
  const char *versions[] = {"-Werror",
                            "-Werror -cl-std=CL1.0",
                            "-Werror -cl-std=CL1.1",
                            "-Werror -cl-std=CL1.2",
                            "-Werror -cl-std=CL2.0",
                            "-Werror -cl-std=CL3.0",
                            "-Werror -cl-std=CL3.1"};
  for (int i = 0; i < 7; i++) {
    cl_kernel kernel = kernel_of(text, versions[i]);
    cl_mem wrong = buffer_of(4, &(int){0}), sum = buffer_of(4, &(float){0});
    set(kernel, 0, wrong);
    set(kernel, 1, sum);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){4}, &(size_t){4}, ALONE));
    EQUAL(int_at(wrong, 0), 0);
    EQUAL(int_at(sum, 0), 0x40c00000);
  }
  EQUAL(result_of(kernel_of(OWN_NAMES, "-Werror")), 5432);
  EQUAL(result_of(kernel_of("kernel void k(global int *a) { *a = __OPENCL_C_VERSION__; }", "")),
        120);
  // The pragma of an extension that is not listed still warns.
  cl_program program = source("#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n");
  EQUAL(clBuildProgram(program, 0, NULL, "-Werror", NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
}
