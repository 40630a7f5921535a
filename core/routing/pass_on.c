#include "pass_on.h"

#include "auto.h"

/* What this thread is passing to the host, and from where on its stack. */
static _Thread_local const tb_symbol *passing;
static _Thread_local const void *passing_frame;

static tb_function begin_passing(tb_call *call) {
    call->outer = passing;
    call->outer_frame = passing_frame;
    call->event.reason = NULL;
    passing = call->symbol;
    passing_frame = call;
    return call->binding->host;
}

tb_function tb_pass_to_host(tb_call *call) {
    /* A mark that is not above us on the stack was left by an xerbla that jumped out. */
    bool is_called_back = passing == call->symbol && (uintptr_t)call < (uintptr_t)passing_frame;
    return call->binding->host && !is_called_back ? begin_passing(call) : NULL;
}

tb_function tb_pass_untouched(tb_call *call) {
    tb_function host = begin_passing(call);
    if (tb_get_settings()->log) {
        call->event = tb_event_of(call->symbol->routine, NULL);
        call->event.type = call->symbol->type;
        call->event.backend = TB_HOST;
        call->event.reason = "its integers are of unknown width";
        call->event.seconds = -tb_seconds();
    }
    return host;
}

void tb_return_from_host(tb_call *call) {
    passing = call->outer;
    passing_frame = call->outer_frame;
    if (!call->event.reason)
        return;
    call->event.seconds += tb_seconds();
    if (tb_get_settings()->log)
        tb_log(&call->event);
    if (call->event.is_gpu_sized)
        tb_count_cpu_time(call->event.flops, call->event.seconds);
}
