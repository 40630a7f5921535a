/* The native API on host memory: prepare a triangle once, and solve with it many times. */
#include <stdio.h>
#include <triblas.h>

int main(void) {
    const double a[2][2] = {{2, 0}, {1, 4}};
    double b[2][2] = {{2, 9}, {4, 14}}; /* two right-hand sides */

    triblas_handle *handle = NULL;
    triblas_triangle *triangle = NULL;
    triblas_status status = triblas_create(&handle, NULL);
    if (!status)
        status = triblas_prepare(handle, TRIBLAS_DOUBLE, TRIBLAS_ROW_MAJOR, TRIBLAS_LEFT,
                                 TRIBLAS_LOWER, TRIBLAS_NO_TRANS, TRIBLAS_NON_UNIT, 2, 64,
                                 triblas_single(a, 2), NULL, &triangle);
    for (int i = 0; i < 2 && !status; i++) {
        status = triblas_solve(triangle, 1, triblas_value(1, 0), triblas_single(b[i], 1));
        printf("x = %g %g\n", b[i][0], b[i][1]);
    }
    if (status)
        fprintf(stderr, "%s: %s\n", triblas_status_string(status), triblas_last_error());
    triblas_release(triangle);
    triblas_destroy(handle);
    return status != TRIBLAS_SUCCESS;
}
