// A kernel gets the sub-group size that it requires, and each sub-group function follows that.
#include "check.h"

// Each line that goes wrong leaves its number.
static const char *const TEXT =
    "#define CHECK(truth) if (!(truth)) *wrong = __LINE__;\n"
    "__attribute__((intel_reqd_sub_group_size(N))) kernel void k(global int *wrong, global uint "
    "*data) {\n"
    "  int item = get_local_id(0), id = item % N, first = item - id;\n"
    "  CHECK(get_sub_group_size() == N && get_max_sub_group_size() == N && "
    "get_sub_group_local_id() == id)\n"
    "  CHECK(get_sub_group_id() == item / N && get_num_sub_groups() == 48 / N)\n"
    "  CHECK(sub_group_reduce_max(item) == first + N - 1 && sub_group_broadcast(item, 2u) == first "
    "+ 2)\n"
    "  CHECK(sub_group_scan_inclusive_add(1) == id + 1 && sub_group_scan_exclusive_add(2) == 2 * "
    "id)\n"
    "  CHECK(!sub_group_any(item == 0) == (first != 0) && !sub_group_all(item != 0) == (first == "
    "0))\n"
    "  CHECK(sub_group_ballot(1).x == (1u << N) - 1 && sub_group_elect() == (id == 0))\n"
    "  CHECK(intel_sub_group_shuffle(item, 3u) == first + 3)\n"
    "  CHECK(intel_sub_group_shuffle_down(item, item + N, 3u) == item + 3)\n"
    "  CHECK(intel_sub_group_shuffle_up(item - N, item, 3u) == item - 3)\n"
    "  intel_sub_group_block_write2(data + 2 * first, (uint2)(item, 100 + item));\n"
    "  sub_group_barrier(CLK_GLOBAL_MEM_FENCE);\n"
    "  CHECK(data[2 * first + id] == item && data[2 * first + N + id] == 100 + item)\n"
    "  CHECK(intel_sub_group_block_read2(data + 2 * first).y == 100 + item)\n"
    "}";

int main(void) {
  start_on("clforge");
  size_t sizes[8], bytes, items = 48;
  OK(clGetDeviceInfo(device, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes, &bytes));
  EQUAL(bytes, 3 * sizeof *sizes);
  for (int n = 0; n < 3; n++) {
    char option[16];
    sprintf(option, "-DN=%zu", sizes[n]);
    cl_kernel kernel = kernel_of(TEXT, option);
    EQUAL(QUERY(size_t, clGetKernelSubGroupInfo, kernel, device,
                CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof items, &items),
          sizes[n]);
    cl_mem wrong = buffer_of(4, &(int){0});
    set(kernel, 0, wrong);
    set(kernel, 1, buffer_of(8 * items, NULL));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, ALONE));
    EQUAL(int_at(wrong, 0), 0);
  }
  EQUAL(clBuildProgram(source(TEXT), 0, NULL, "-DN=12", NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
}
