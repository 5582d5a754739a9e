/* The C API: a dense layer, y = relu(x w + bias), and what a mistake looks like. */
#define CL_TARGET_OPENCL_VERSION 120
#include <clgemm/clgemm.h>
#include <stdio.h>

int main(void) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) {
    fprintf(stderr, "there is no OpenCL device\n");
    return 1;
  }
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);

  float x[] = {1, 3, 2, 7, 9, 5}, w[] = {3, -1}, bias[] = {0.5f}, y[3] = {0};
  const cl_mem_flags copy = CL_MEM_COPY_HOST_PTR;
  clgemm_matrix a = {.buffer = clCreateBuffer(context, copy, sizeof x, x, NULL), .ld = 2};
  clgemm_matrix b = {.buffer = clCreateBuffer(context, copy, sizeof w, w, NULL), .ld = 1};
  clgemm_matrix c = {.buffer = clCreateBuffer(context, copy, sizeof y, y, NULL), .ld = 1};

  clgemm_options options = clgemm_default_options();
  options.bias = CLGEMM_BIAS_PER_COLUMN;
  options.bias_buffer = clCreateBuffer(context, copy, sizeof bias, bias, NULL);
  options.activation = CLGEMM_RELU;
  if (clgemm_sgemm(queue, CLGEMM_ROW_MAJOR, CLGEMM_NO_TRANSPOSE, CLGEMM_NO_TRANSPOSE, 3, 1, 2, 1, a,
                   b, 0, c, &options) != CLGEMM_SUCCESS) {
    fprintf(stderr, "%s\n", clgemm_last_error()->message);
    return 1;
  }
  clEnqueueReadBuffer(queue, c.buffer, CL_TRUE, 0, sizeof y, y, 0, NULL, NULL);
  printf("%g %g %g\n", y[0], y[1], y[2]); /* 0.5 0 22.5 */

  a.ld = 1; /* Too small for rows of two. */
  const clgemm_status status = clgemm_sgemm(queue, CLGEMM_ROW_MAJOR, CLGEMM_NO_TRANSPOSE,
                                            CLGEMM_NO_TRANSPOSE, 3, 1, 2, 1, a, b, 0, c, NULL);
  printf("%s: %s\n", clgemm_status_text(status), clgemm_last_error()->message);

  clReleaseMemObject(a.buffer);
  clReleaseMemObject(b.buffer);
  clReleaseMemObject(c.buffer);
  clReleaseMemObject(options.bias_buffer);
  clReleaseCommandQueue(queue);
  clgemm_release_context(context);
  clReleaseContext(context);
  return 0;
}
