/* The way into a GPU module, and out of it with the thread as it was. */
#ifndef GPU_ENTRY_H
#define GPU_ENTRY_H

#include "staging/stager.h"

#include <fenv.h>

/* Host data goes through one stager, a call at a time: one call already fills the link. */
extern gpu_stager gpu_the_stager;

typedef struct {
    tb_context *context;
    bool has_entered;
    gpu_thread_state previous;
    fenv_t floating_point;
    int cancel_state;
} gpu_entry;

/* NULL stands for the stager's context. gpu_leave_module follows even after a failure. */
gpu_entry gpu_enter_module(tb_context *context, tb_report *report);
void gpu_leave_module(const gpu_entry *entry);

#endif
