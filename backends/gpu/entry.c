#include "entry.h"

#include <pthread.h>

gpu_stager gpu_the_stager;

/* Runtimes raise floating-point flags, and cannot survive a cancellation. */
gpu_entry gpu_enter_module(tb_context *context, tb_report *report) {
    gpu_entry entry = {.context = context ? context : &gpu_the_stager.context};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &entry.cancel_state);
    feholdexcept(&entry.floating_point);
    entry.previous = gpu_enter(entry.context->device, report);
    entry.has_entered = !report->status;
    if (!context)
        gpu_check_for_reset(&gpu_the_stager, report);
    return entry;
}

void gpu_leave_module(const gpu_entry *entry) {
    if (entry->has_entered)
        gpu_leave(entry->context->device, entry->previous);
    fesetenv(&entry->floating_point);
    pthread_setcancelstate(entry->cancel_state, NULL);
}
