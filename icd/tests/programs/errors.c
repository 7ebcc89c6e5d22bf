// Bad handles and arguments, and what the device lacks, give the specification's codes.
#include "check.h"
#include <stdint.h>

static void handles(void) {
  cl_mem buffer = buffer_of(64, NULL);
  EQUAL(clRetainKernel((cl_kernel)buffer), CL_INVALID_KERNEL);
  EQUAL(clFinish((cl_command_queue)context), CL_INVALID_COMMAND_QUEUE);
  EQUAL(clEnqueueMarkerWithWaitList(queue, 1, (cl_event[]){(cl_event)8}, NULL),
        CL_INVALID_EVENT_WAIT_LIST);
  EQUAL(clEnqueueCopyBuffer(queue, buffer, (cl_mem)8, 0, 0, 4, ALONE), CL_INVALID_MEM_OBJECT);
  HOLDS(strstr(cause, "not that of a live memory object"));

  cl_context other = MADE(clCreateContext, NULL, 1, &device, NULL, NULL);
  cl_mem foreign = MADE(clCreateBuffer, other, 0, 64, NULL);
  EQUAL(clEnqueueCopyBuffer(queue, buffer, foreign, 0, 0, 4, ALONE), CL_INVALID_CONTEXT);
  // The buffer keeps its context, of which the program has no more references to give up.
  OK(clReleaseContext(other));
  EQUAL(QUERY(cl_context, clGetMemObjectInfo, foreign, CL_MEM_CONTEXT), other);
  EQUAL(clReleaseContext(other), CL_INVALID_CONTEXT);

  OK(clReleaseMemObject(buffer));
  buffer_of(64, NULL);
  EQUAL(clReleaseMemObject(buffer), CL_INVALID_MEM_OBJECT);
  EQUAL(clGetDeviceInfo(device, CL_DEVICE_NAME, 3, (char[3]){}, NULL), CL_INVALID_VALUE);
  EQUAL(clGetDeviceInfo(device, 0, 0, NULL, NULL), CL_INVALID_VALUE);
}

static void memory(void) {
  char bytes[64];
  REFUSED(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, SIZE_MAX, NULL);
  REFUSED(CL_INVALID_HOST_PTR, clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 4, NULL);
  REFUSED(CL_INVALID_VALUE, clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, NULL);
  cl_mem buffer =
      MADE(clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY, 256, NULL);
  EQUAL(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4, bytes, ALONE), CL_INVALID_OPERATION);
  EQUAL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, SIZE_MAX, 2, bytes, ALONE), CL_INVALID_VALUE);
  EQUAL(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 3, 4, ALONE), CL_MEM_COPY_OVERLAP);
  EQUAL(clEnqueueFillBuffer(queue, buffer, bytes, 3, 0, 6, ALONE), CL_INVALID_VALUE);
  EQUAL(clEnqueueUnmapMemObject(queue, buffer, bytes, ALONE), CL_INVALID_VALUE);
  size_t zero[3] = {}, huge[3] = {SIZE_MAX, SIZE_MAX, SIZE_MAX};
  EQUAL(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, zero, huge, huge, 0, 0, 0, 0, bytes, ALONE),
        CL_INVALID_VALUE);
  cl_buffer_create_type region = CL_BUFFER_CREATE_TYPE_REGION;
  REFUSED(CL_MISALIGNED_SUB_BUFFER_OFFSET, clCreateSubBuffer, buffer, 0, region, (size_t[]){4, 4});
  REFUSED(CL_INVALID_VALUE, clCreateSubBuffer, buffer, CL_MEM_READ_WRITE, region, (size_t[]){0, 4});

  cl_image_format format = {CL_RGBA, CL_FLOAT};
  cl_image_desc flat = {CL_MEM_OBJECT_IMAGE2D, 4, 4};
  REFUSED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, clCreateImage, context, 0,
          &(cl_image_format){CL_R, 7}, &flat, NULL);
  REFUSED(CL_IMAGE_FORMAT_NOT_SUPPORTED, clCreateImage, context, 0,
          &(cl_image_format){CL_Rx, CL_FLOAT}, &flat, NULL);
  REFUSED(CL_INVALID_IMAGE_SIZE, clCreateImage2D, context, 0, &format, (1UL << 32) + 1, 1, 0, NULL);
  cl_mem image = MADE(clCreateImage, context, 0, &format, &flat, NULL);
  EQUAL(clEnqueueReadImage(queue, image, CL_TRUE, zero, (size_t[]){5, 1, 1}, 0, 0, bytes, ALONE),
        CL_INVALID_VALUE);
  EQUAL(clEnqueueReadBuffer(queue, image, CL_TRUE, 0, 4, bytes, ALONE), CL_INVALID_MEM_OBJECT);
  flat.image_height = 5, flat.buffer = buffer;
  REFUSED(CL_INVALID_IMAGE_SIZE, clCreateImage, context, 0, &format, &flat, NULL);
}

static void launches(void) {
  const char *text = "kernel void k(global int *a, short b, local int *c) { *a = b; }";
  cl_kernel kernel = kernel_of(text, "");
  size_t ten = 10, three = 3;
  EQUAL(clEnqueueTask(queue, kernel, ALONE), CL_INVALID_KERNEL_ARGS);
  EQUAL(clSetKernelArg(kernel, 3, 4, &ten), CL_INVALID_ARG_INDEX);
  EQUAL(clSetKernelArg(kernel, 1, 4, &ten), CL_INVALID_ARG_SIZE);
  HOLDS(strstr(cause, "argument 1 of k has the type short"));
  EQUAL(clSetKernelArg(kernel, 0, 8, &ten), CL_INVALID_MEM_OBJECT);
  cl_mem buffer = buffer_of(4, NULL);
  set(kernel, 0, buffer);
  OK(clSetKernelArg(kernel, 1, 2, &ten));
  OK(clSetKernelArg(kernel, 2, SIZE_MAX, NULL));
  EQUAL(clEnqueueTask(queue, kernel, ALONE), CL_OUT_OF_RESOURCES);
  OK(clSetKernelArg(kernel, 2, 4, NULL));
  EQUAL(clEnqueueNDRangeKernel(queue, kernel, 4, NULL, &ten, NULL, ALONE),
        CL_INVALID_WORK_DIMENSION);
  EQUAL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &ten, &three, ALONE),
        CL_INVALID_WORK_GROUP_SIZE);
  EQUAL(clEnqueueNDRangeKernel(queue, kernel, 1, &(size_t){SIZE_MAX}, &ten, NULL, ALONE),
        CL_INVALID_GLOBAL_OFFSET);
  OK(clReleaseMemObject(buffer));
  EQUAL(clEnqueueTask(queue, kernel, ALONE), CL_INVALID_KERNEL_ARGS);

  kernel =
      kernel_of("kernel void k(global int *a) { int b[1 << 26]; b[*a] = 1; *a = b[a[1]]; }", "");
  set(kernel, 0, buffer_of(8, NULL));
  EQUAL(clEnqueueTask(queue, kernel, ALONE), CL_OUT_OF_RESOURCES);

  cl_event event;
  kernel = kernel_of("kernel void k() { if (get_local_id(0)) barrier(1); else barrier(1); }", "");
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &ten, &ten, 0, NULL, &event));
  EQUAL(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

static void absent(void) {
  REFUSED(CL_INVALID_OPERATION, clCreatePipe, context, 0, 4, 4, NULL);
  EQUAL(clSetDefaultDeviceCommandQueue(context, device, queue), CL_INVALID_OPERATION);
  REFUSED(
      CL_INVALID_QUEUE_PROPERTIES, clCreateCommandQueueWithProperties, context, device,
      ((cl_queue_properties[]){CL_QUEUE_PROPERTIES,
                               CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE, 0}));
  EQUAL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &(cl_device_id){}, NULL),
        CL_DEVICE_NOT_FOUND);
  // A kernel sees just the extensions that the device lists.
  const char *text =
      "kernel void k(global int *a) {\n#ifndef cl_khr_subgroups\n*a = cl_khr_fp16;\n#endif\n}";
  EQUAL(result_of(kernel_of(text, "-cl-std=CL3.0")), 1);
}

int main(void) {
  start_on("clforge");
  handles();
  memory();
  launches();
  absent();
}
