/* What libtriblas.so exports for the Python package alone. */
#ifndef TB_BRIDGE_H
#define TB_BRIDGE_H

#include "triblas.h"

/* For contiguous row-major squares on a handle's device: to = one triangle of from, with zeros in
 * the other. They may be the same. It checks nothing, and is not logged. */
TRIBLAS_API triblas_status triblas_bridge_copy(triblas_handle *handle, triblas_type type,
                                               triblas_uplo uplo, int64_t n, const void *from,
                                               void *to, int64_t batch);

#endif
