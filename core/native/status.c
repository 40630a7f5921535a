#include "status.h"

static _Thread_local tb_report last_failure;

const char *triblas_status_string(triblas_status status) {
    static const char *const strings[] = {"success",       "bad argument",  "backend unavailable",
                                          "not supported", "out of memory", "device error"};
    return (unsigned)status <= TRIBLAS_DEVICE_ERROR ? strings[status] : "unknown status";
}

const char *triblas_last_error(void) {
    return last_failure.cause;
}

triblas_status tb_conclude(const tb_report *report) {
    if (report->status)
        last_failure = *report;
    return report->status;
}

triblas_status tb_refuse(triblas_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_failure.cause, sizeof last_failure.cause, format, arguments);
    va_end(arguments);
    return status;
}

triblas_status tb_check_fault(const char *routine, tb_fault fault) {
    if (!fault)
        return TRIBLAS_SUCCESS;
    return tb_refuse(TRIBLAS_BAD_ARGUMENT, "triblas_%s: %s has an illegal value", routine,
                     tb_argument_name(fault));
}
