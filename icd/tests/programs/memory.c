// Buffers, images, and the commands on them.
#include "check.h"

static size_t zero[4];

static void buffers(void) {
  int numbers[128], seen[4];
  for (int i = 0; i < 128; i++)
    numbers[i] = i;
  // Two slices of eight rows of eight.
  cl_mem cube = buffer_of(sizeof numbers, numbers);
  size_t origin[] = {4, 2, 0}, region[] = {4, 2, 2};
  OK(clEnqueueReadBufferRect(queue, cube, CL_TRUE, origin, zero, region, 32, 256, 0, 0, seen,
                             ALONE));
  HOLDS(memcmp(seen, (int[]){17, 25, 81, 89}, sizeof seen) == 0);
  // The two regions interleave, and do not overlap.
  OK(clEnqueueCopyBufferRect(queue, cube, cube, origin, (size_t[]){8, 2, 0}, region, 32, 256, 32,
                             256, ALONE));
  HOLDS(int_at(cube, 90) == 89 && int_at(cube, 91) == 91);

  cl_mem part = MADE(clCreateSubBuffer, cube, 0, CL_BUFFER_CREATE_TYPE_REGION, (size_t[]){128, 64});
  OK(clEnqueueFillBuffer(queue, part, (int[]){-1, -2}, 8, 8, 16, ALONE));
  int *mapped = MADE(clEnqueueMapBuffer, queue, cube, CL_TRUE, CL_MAP_READ, 132, 24, ALONE);
  HOLDS(memcmp(mapped, (int[]){33, -1, -2, -1, -2, 38}, 24) == 0);
  EQUAL(QUERY(cl_uint, clGetMemObjectInfo, cube, CL_MEM_MAP_COUNT), 1);
  OK(clEnqueueUnmapMemObject(queue, cube, mapped, ALONE));
  EQUAL(result_of(kernel_of("kernel void k(global int *a) { *a = (ulong)a % 128 + 1; }", "")), 1);
}

// The memory is less aligned than the kernel's type, and is both of its arguments.
static void lent_memory(void) {
  _Alignas(128) int numbers[18] = {0, 5};
  cl_mem lent = MADE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 64, numbers + 1);
  cl_kernel kernel =
      kernel_of("kernel void k(global int *a, global int16 *b) { *b += 1; *a *= 2; }", "");
  set(kernel, 0, lent);
  set(kernel, 1, lent);
  OK(clEnqueueTask(queue, kernel, ALONE));
  EQUAL(MADE(clEnqueueMapBuffer, queue, lent, CL_TRUE, CL_MAP_READ, 0, 64, ALONE), numbers + 1);
  HOLDS(numbers[1] == 12 && numbers[16] == 1 && numbers[17] == 0);
}

static void images(void) {
  cl_image_format format = {CL_BGRA, CL_UNORM_INT8};
  cl_image_desc levels = {CL_MEM_OBJECT_IMAGE2D_ARRAY, 8, 8, 0, 2, .num_mip_levels = 3};
  cl_mem image = MADE(clCreateImage, context, 0, &format, &levels, NULL);
  // The pixel is in the second layer of the second level.
  size_t origin[] = {1, 2, 1, 1}, region[] = {2, 1, 1};
  OK(clEnqueueFillImage(queue, image, (float[]){1, 0.5f, 0, 2}, origin, region, ALONE));
  cl_uint pixels[3];
  region[0] = 3;
  OK(clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, pixels, ALONE));
  HOLDS(pixels[0] == 0xffff8000 && pixels[1] == 0xffff8000 && pixels[2] == 0);

  cl_kernel kernel =
      kernel_of("kernel void k(global int *a, image2d_array_t i, sampler_t s) {"
                "  *a = 100 * read_imagef(i, s, (float4)(0.375f, 0.625f, 1, 0), 1.25f).x; }",
                "-cl-std=CL3.0");
  cl_sampler_properties linear[] = {CL_SAMPLER_MIP_FILTER_MODE_KHR, CL_FILTER_LINEAR, 0};
  cl_sampler sampler = MADE(clCreateSamplerWithProperties, context, linear);
  set(kernel, 1, image);
  OK(clSetKernelArg(kernel, 2, sizeof(cl_sampler), &sampler));
  EQUAL(result_of(kernel), 75);

  // A view of a buffer, with padding after each row.
  cl_mem buffer = buffer_of(24, NULL);
  cl_image_desc view = {CL_MEM_OBJECT_IMAGE2D, 2, 2, .image_row_pitch = 12, .buffer = buffer};
  cl_mem flat = MADE(clCreateImage, context, 0, &format, &view, NULL);
  region[0] = 2;
  OK(clEnqueueCopyImage(queue, image, flat, origin, (size_t[]){0, 1, 0}, region, ALONE));
  HOLDS(int_at(buffer, 2) == 0 && int_at(buffer, 3) == (int)0xffff8000 && int_at(buffer, 5) == 0);

  // The layers of a 1D array are a slice's pitch apart.
  cl_uint lines[] = {1, 2, 0, 0, 3, 4, 0, 0};
  cl_image_desc array = {CL_MEM_OBJECT_IMAGE1D_ARRAY, 2, 0, 0, 2, 8, 16};
  image = MADE(clCreateImage, context, CL_MEM_COPY_HOST_PTR, &format, &array, lines);
  OK(clEnqueueCopyImageToBuffer(queue, image, buffer, zero, (size_t[]){2, 2, 1}, 4, ALONE));
  HOLDS(int_at(buffer, 2) == 2 && int_at(buffer, 3) == 3);
}

// Transfers of no bytes run in the queue's order, and change nothing.
static void empty_transfers(void) {
  cl_mem buffer = buffer_of(4, &(int){5});
  cl_event events[4];
  int value = 9;
  OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 0, &value, 0, NULL, events));
  OK(clEnqueueCopyBuffer(queue, buffer, buffer, 2, 2, 0, 0, NULL, events + 1));
  OK(clEnqueueFillBuffer(queue, buffer, &value, 4, 0, 0, 0, NULL, events + 2));
  OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 4, 0, &value, 0, NULL, events + 3));
  OK(clWaitForEvents(4, events));
  HOLDS(value == 9 && int_at(buffer, 0) == 5);
  EQUAL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 5, 0, &value, ALONE), CL_INVALID_VALUE);
}

int main(void) {
  start_on("clforge");
  empty_transfers();
  buffers();
  lent_memory();
  images();
}
