// Builds and runs a kernel on each platform that it is given, and prints the device's name and the
// bits of the result.
#include "check.h"

int main(int count, char **names) {
  for (int i = 1; i < count; i++) {
    char text[256];
    start_on(names[i]);
    OK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof text, text, NULL));
    printf("%s: ", text);
    snprintf(text, sizeof text,
             "kernel void k(global float *a) { *a = exp(%d.0f + get_global_id(0)); }", i);
    printf("%x\n", result_of(kernel_of(text, "")));
  }
}
