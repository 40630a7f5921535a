/* The native API's failures. Each function keeps the cause for triblas_last_error, and returns the
 * status. */
#ifndef TB_STATUS_H
#define TB_STATUS_H

#include "names/faults.h"
#include "tb_module.h"

triblas_status tb_conclude(const tb_report *report);
__attribute__((format(printf, 2, 3))) triblas_status tb_refuse(triblas_status status,
                                                               const char *format, ...);
/* Fails if there is a fault, and names the argument. */
triblas_status tb_check_fault(const char *routine, tb_fault fault);

#endif
