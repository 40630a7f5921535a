/* What the files of the native API share. */
#ifndef TB_NATIVE_H
#define TB_NATIVE_H

#include "router.h"

struct triblas_handle {
    tb_target target; /* with a context for device data; else only its backend counts */
    tb_device device;
};

/* Both keep a failure's cause for triblas_last_error, and return the status. */
triblas_status tb_conclude(const tb_report *report);
__attribute__((format(printf, 2, 3))) triblas_status tb_refuse(triblas_status status,
                                                               const char *format, ...);

/* Fails for a missing handle, or a type that the handle's device cannot take. */
triblas_status tb_check_handle(const triblas_handle *handle, triblas_type type);

/* Fails if there is a fault, as describe.h gives them, and names the argument. */
triblas_status tb_check_fault(const char *routine, const char *fault);

/* Each of these gives a fault, or NULL. Offsets are checked before anything is added to them. */
TB_INLINE const char *tb_check_offset(int64_t offset, const char *name) {
    return tb_overflows(1, offset) ? name : NULL;
}

TB_INLINE const char *tb_check_alpha(triblas_scalar alpha) {
    return alpha.data ? tb_check_offset(alpha.offset, "alpha") : NULL;
}

/* For an array that must hold data. */
TB_INLINE const char *tb_check_array(triblas_array array, const char *name) {
    return array.data || array.items ? NULL : name;
}

/* For one triangle and its inverted diagonal blocks, which may be NULL. */
const char *tb_check_blocks(tb_flags flags, int64_t n, int64_t nb, triblas_array a,
                            const triblas_array *inverses);

/* The first of two faults. */
TB_INLINE const char *tb_either(const char *fault, const char *other) {
    return fault ? fault : other;
}

/* Reads an alpha that is in host memory, and drops the imaginary part of a real one. */
triblas_scalar tb_resolve_alpha(const triblas_handle *handle, triblas_type type,
                                triblas_scalar alpha);

/* Where the handle sends this problem. Fails for device data in a forked child. */
triblas_status tb_find_target(const triblas_handle *handle, tb_problem *p, tb_target *target);

#endif
