/* An error handler that returns, and remembers what it was told. */
#include <stdio.h>

char last_complaint[32];

void xerbla_(const char *name, const int *place, size_t length) {
    while (length > 0 && name[length - 1] == ' ')
        length--;
    snprintf(last_complaint, sizeof last_complaint, "%.*s:%d", (int)length, name, *place);
}
