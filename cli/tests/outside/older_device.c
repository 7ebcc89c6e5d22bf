// A loader that makes a device look like a GPU of an older OpenCL. It does so in a process whose
// OCL_ICD_VENDORS has "older" in it, and otherwise changes nothing. VERSION is such as "2.0".
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define REAL(name) ((__typeof__(name) *)dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), #name))

enum { MAX_GROUP_SIZE = 256 };

static int is_older(void) {
  const char *vendors = getenv("OCL_ICD_VENDORS");
  return vendors && strstr(vendors, "older");
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void *value,
                       size_t *size) {
  const char *text = name == CL_DEVICE_VERSION            ? "OpenCL " VERSION " older"
                     : name == CL_DEVICE_OPENCL_C_VERSION ? "OpenCL C " VERSION " older"
                     : name == CL_DRIVER_VERSION          ? "older"
                                                          : NULL;
  // The queries that came after OpenCL 2.0.
  if (is_older() && name >= CL_DEVICE_IL_VERSION && name < CL_CONTEXT_REFERENCE_COUNT)
    return CL_INVALID_VALUE;
  if (is_older() && name == CL_DEVICE_MAX_WORK_GROUP_SIZE && value) {
    *(size_t *)value = MAX_GROUP_SIZE;
    return CL_SUCCESS;
  }
  if (!is_older() || !text)
    return REAL(clGetDeviceInfo)(device, name, room, value, size);
  if (size)
    *size = strlen(text) + 1;
  if (value && room <= strlen(text))
    return CL_INVALID_VALUE;
  if (value)
    memcpy(value, text, strlen(text) + 1);
  return CL_SUCCESS;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info name, size_t room, void *value,
                                size_t *size) {
  cl_int status = REAL(clGetKernelWorkGroupInfo)(kernel, device, name, room, value, size);
  if (is_older() && name == CL_KERNEL_WORK_GROUP_SIZE && value)
    *(size_t *)value = MAX_GROUP_SIZE;
  return status;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void (*notify)(cl_program, void *), void *data) {
  const char *standard = options ? strstr(options, "-cl-std=CL") : NULL;
  if (is_older() && standard && strncmp(standard + strlen("-cl-std=CL"), VERSION, 3) > 0)
    return CL_INVALID_BUILD_OPTIONS;
  return REAL(clBuildProgram)(program, count, devices, options, notify, data);
}
