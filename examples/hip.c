/* The native API on HIP memory: a strided batch of two solves with the same A. */
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <triblas_hip.h>

int main(void) {
    double data[] = {2, 1, 0, 4, /* two b's: */ 2, 9, 4, 14};

    double *a;
    if (hipMalloc((void **)&a, sizeof data) ||
        hipMemcpy(a, data, sizeof data, hipMemcpyHostToDevice)) {
        fprintf(stderr, "no HIP device\n");
        return 1;
    }
    triblas_handle *handle;
    if (triblas_hip_create(&handle, NULL) ||
        triblas_trsv(handle, TRIBLAS_DOUBLE, TRIBLAS_COL_MAJOR, TRIBLAS_LOWER, TRIBLAS_NO_TRANS,
                     TRIBLAS_NON_UNIT, 2, triblas_strided(a, 2, 0), triblas_strided(a + 4, 1, 2),
                     2)) {
        fprintf(stderr, "%s\n", triblas_last_error());
        return 1;
    }
    if (hipMemcpy(data, a, sizeof data, hipMemcpyDeviceToHost))
        return 1;
    printf("x = %g %g\nx = %g %g\n", data[4], data[5], data[6], data[7]);
    triblas_destroy(handle);
    return hipFree(a) != hipSuccess;
}
