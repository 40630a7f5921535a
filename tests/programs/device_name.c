/* Prints the device that TRIBLAS_BACKEND's calls go to. */
#include <stdio.h>
#include <stdlib.h>
#include <triblas.h>

int main(void) {
    triblas_handle *handle;
    if (triblas_create(&handle, getenv("TRIBLAS_BACKEND"))) {
        fprintf(stderr, "%s\n", triblas_last_error());
        return 1;
    }
    puts(triblas_device_name(handle));
    triblas_destroy(handle);
    return 0;
}
