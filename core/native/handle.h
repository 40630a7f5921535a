/* The native API's handles. */
#ifndef TB_HANDLE_H
#define TB_HANDLE_H

#include "routing/router.h"
#include "status.h"

struct triblas_handle {
    tb_target target; /* with a context for device data; else only its backend counts */
    tb_device device;
};

/* Fails for a missing handle, or a type that the handle's device cannot take. */
triblas_status tb_check_handle(const triblas_handle *handle, triblas_type type);

#endif
