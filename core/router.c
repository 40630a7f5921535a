#include "router.h"

#include "cost.h"
#include "loader.h"
#include "numerics.h"

#include <stdlib.h>

_Atomic(const tb_module *) tb_shortcut;

tb_target tb_choose(tb_backend asked, const tb_problem *p) {
    tb_target cpu = {TB_CPU, tb_load_or_give_up(TB_CPU), NULL, "named"};
    if (asked == TB_HOST) {
        cpu.reason = "the host BLAS does not take this call";
        return cpu;
    }
    tb_backend backend = asked == TB_AUTO ? tb_cheapest_backend(p, &cpu.reason) : asked;
    if (backend == TB_CPU)
        return cpu;
    tb_target gpu = {backend, tb_load_or_give_up(backend), NULL, cpu.reason};
    if (gpu.module && (tb_device_of(backend)->has_double || !tb_is_double(p->type)))
        return gpu;
    cpu.reason = gpu.module                ? "the device has no FP64"
                 : tb_is_given_up(backend) ? "the GPU backend was given up"
                                           : "called from inside dlopen";
    return cpu;
}

void tb_run(tb_target target, tb_routine routine, tb_problem *p, tb_report *report) {
    const tb_settings *settings = tb_get_settings();
    if (!tb_shortcut && target.backend == TB_CPU && settings->backend <= TB_CPU && !settings->log &&
        !settings->method && !settings->check_numerics)
        tb_shortcut = target.module;
    p->method = settings->method;
    if (settings->check_numerics)
        tb_check_inputs(&target, routine, p);
    tb_event event = tb_event_of(routine, p);
    double start = tb_seconds();
    target.module->run(target.context, p, report);
    event.seconds = tb_seconds() - start;
    if (report->status && target.context)
        return;
    if (report->status) {
        tb_give_up(target.backend, report->cause);
        tb_begin(report);
        target.backend = TB_CPU;
        target.reason = "finished after the GPU backend failed";
    } else if (target.backend == TB_CPU) {
        tb_count_cpu_time(p, event.seconds);
    }
    if (settings->check_numerics)
        tb_check_output(&target, routine, p);
    if (settings->log) {
        event.backend = target.backend;
        event.method = report->method;
        event.reason = target.reason;
        tb_log(&event);
    }
}

static tb_function route_to_host(tb_call *call, const tb_problem *p, const char *reason) {
    tb_function host = tb_pass_to_host(call);
    if (host && tb_get_settings()->log) {
        call->event = tb_event_of(call->symbol->routine, p);
        call->event.backend = TB_HOST;
        call->event.reason = reason;
        call->event.seconds = -tb_seconds();
    }
    return host;
}

tb_function tb_route_in_full(tb_call *call, tb_problem *p) {
    const tb_settings *settings = tb_get_settings();
    tb_function host = settings->backend == TB_HOST ? route_to_host(call, p, "named") : NULL;
    if (host)
        return host;
    /* A GPU module needs the cpu module too, to finish a call that the device drops. */
    if (!tb_load_or_give_up(TB_CPU)) {
        host = route_to_host(call, p, "no cpu module");
        if (host)
            return host;
        tb_say("cannot run %s: there is no cpu module, and no host BLAS has it",
               call->symbol->name);
        abort();
    }
    tb_report report;
    tb_begin(&report);
    tb_run(tb_choose(settings->backend, p), call->symbol->routine, p, &report);
    return NULL;
}
