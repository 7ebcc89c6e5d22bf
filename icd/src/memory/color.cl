// Kernels that each write a fill colour to an image of one pixel.
kernel void of_float(write_only image1d_t image, float4 color) { write_imagef(image, 0, color); }
kernel void of_int(write_only image1d_t image, int4 color) { write_imagei(image, 0, color); }
kernel void of_uint(write_only image1d_t image, uint4 color) { write_imageui(image, 0, color); }
