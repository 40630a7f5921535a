/* The native API on an OpenCL buffer that holds both A and b, with an event for the result. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <triblas_opencl.h>

int main(void) {
    float data[] = {2, 1, 0, 4, /* b: */ 2, 9};

    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) {
        fprintf(stderr, "no OpenCL device\n");
        return 1;
    }
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof data, data, NULL);

    triblas_handle *handle;
    cl_event solved;
    if (triblas_opencl_create(&handle, queue) ||
        triblas_trsv(handle, TRIBLAS_FLOAT, TRIBLAS_COL_MAJOR, TRIBLAS_LOWER, TRIBLAS_NO_TRANS,
                     TRIBLAS_NON_UNIT, 2, triblas_opencl_array(buffer, 0, 2, 0),
                     triblas_opencl_array(buffer, 4, 1, 0), 1) ||
        triblas_opencl_record(handle, &solved)) {
        fprintf(stderr, "%s\n", triblas_last_error());
        return 1;
    }
    cl_int failed =
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 1, &solved, NULL);
    printf("x = %g %g\n", data[4], data[5]);

    triblas_destroy(handle);
    clReleaseEvent(solved);
    clReleaseMemObject(buffer);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return failed != CL_SUCCESS;
}
