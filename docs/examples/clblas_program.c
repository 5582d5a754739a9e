/* A program written for clBLAS. It names nothing of clgemm's. */
#define CL_TARGET_OPENCL_VERSION 120
#include <clBLAS.h>
#include <stdio.h>

int main(void) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);

  /* A, B and C, one after the other. */
  float data[11] = {1, 3, 2, 7, 9, 5, 3, -1};
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof data, data, NULL);

  cl_event done = NULL;
  clblasSetup();
  const clblasStatus status =
      clblasSgemm(clblasRowMajor, clblasNoTrans, clblasNoTrans, 3, 1, 2, 1, buffer, 0, 2, buffer, 6,
                  1, 0, buffer, 8, 1, 1, &queue, 0, NULL, &done);
  if (status != clblasSuccess) {
    fprintf(stderr, "clblasSgemm failed with %d\n", status);
    return 1;
  }
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 1, &done, NULL);
  printf("%g %g %g\n", data[8], data[9], data[10]); /* 0 -1 22 */

  clReleaseEvent(done);
  clReleaseMemObject(buffer);
  clblasTeardown();
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return 0;
}
