#include "router.h"

#include "auto.h"
#include "loader.h"
#include "numerics.h"
#include "offload.h"
#include "process/message.h"

#include <stdlib.h>

_Atomic(const tb_module *) tb_shortcut;
atomic_bool tb_shortcut_is_tuned;

static const tb_module *cpu_module(void) {
    const char *reason;
    return tb_load_for_host_data(TB_CPU, &reason);
}

tb_target tb_choose(tb_backend asked, const tb_problem *p) {
    tb_target cpu = {TB_CPU, cpu_module(), NULL, "named"};
    if (asked == TB_HOST) {
        cpu.reason = "the host BLAS does not take this call";
        return cpu;
    }
    tb_backend backend = asked == TB_AUTO ? tb_cheapest_backend(p, &cpu.reason) : asked;
    if (backend == TB_CPU)
        return cpu;
    tb_target gpu = {backend, NULL, NULL, cpu.reason};
    gpu.module = tb_load_for_host_data(backend, &cpu.reason);
    if (gpu.module && tb_is_double(p->type) && !tb_device_of(backend)->has_double)
        cpu.reason = "the device has no FP64";
    else if (gpu.module)
        return gpu;
    return cpu;
}

static bool is_plain(const tb_settings *settings) {
    return !settings->method && !settings->check_numerics;
}

static void open_shortcut(const tb_settings *settings, const tb_module *cpu) {
    if (tb_shortcut || settings->backend > TB_CPU || settings->log || !is_plain(settings))
        return;
    tb_shortcut_is_tuned = settings->backend == TB_CPU || !tb_device_of(TB_CPU)->is_untuned;
    tb_shortcut = cpu;
}

void tb_run(tb_target target, tb_routine *routine, tb_problem *p, tb_report *report) {
    const tb_settings *settings = tb_get_settings();
    if (target.backend == TB_CPU)
        open_shortcut(settings, target.module);
    p->method = settings->method;
    const tb_module *reader = target.context ? target.module : cpu_module();
    if (settings->check_numerics)
        tb_check_inputs(reader, target.context, routine, p);
    tb_event event = tb_event_of(routine, p);
    double start = tb_seconds();
    if (target.context || target.backend == TB_CPU)
        target.module->run(target.context, p, report);
    else
        tb_offload(target.module, reader, p, report);
    event.seconds = tb_seconds() - start;
    if (report->status && target.context)
        return;
    if (report->status) {
        tb_note_failure(target.backend, report);
        tb_begin(report);
        target.backend = TB_CPU;
        target.reason = "finished after the GPU backend failed";
    } else if (target.backend == TB_CPU && tb_is_gpu_sized(p)) {
        tb_count_cpu_time(event.flops, event.seconds);
    }
    if (settings->check_numerics)
        tb_check_outputs(reader, target.context, routine, p);
    if (settings->log) {
        event.backend = target.backend;
        event.method = report->method;
        event.kernels = report->kernels;
        event.reason = target.reason;
        tb_log(&event);
    }
}

static tb_function route_to_host(tb_call *call, const tb_problem *p, const char *reason) {
    tb_function host = call->has_begun ? NULL : tb_pass_to_host(call);
    if (host) {
        call->event = tb_event_of(call->symbol->routine, p);
        call->event.backend = TB_HOST;
        call->event.reason = reason;
        call->event.is_gpu_sized = tb_is_gpu_sized(p);
        call->event.seconds = -tb_seconds();
    }
    return host;
}

/* A fixed rule, so that the bits repeat. */
static bool is_host_faster(const tb_call *call, const tb_problem *p) {
    const tb_settings *settings = tb_get_settings();
    bool is_little =
        p->b.rows <= TB_SMALL_ORDER && p->b.cols <= TB_LITTLE_WORK && tb_work(p) <= TB_LITTLE_WORK;
    return !is_little && settings->backend == TB_AUTO && is_plain(settings) &&
           tb_device_of(TB_CPU)->is_untuned && call->binding->is_tuned;
}

/* Why every call is passed on, or NULL. A GPU module needs the cpu module too, to finish a call
 * that the device drops. */
static const char *reason_to_pass_all(void) {
    return tb_get_settings()->backend == TB_HOST ? "named" : cpu_module() ? NULL : "no cpu module";
}

bool tb_may_go_to_host(const tb_call *call, const tb_problem *p) {
    return reason_to_pass_all() || is_host_faster(call, p);
}

tb_function tb_route_in_full(tb_call *call, tb_problem *p) {
    const char *reason = reason_to_pass_all();
    tb_function host = reason ? route_to_host(call, p, reason) : NULL;
    if (host)
        return host;
    if (reason && !cpu_module()) {
        tb_say("cannot run %s: there is no cpu module, and no host BLAS has it",
               call->symbol->name);
        abort();
    }
    p->threads = tb_thread_count(&call->binding->thread_queries);
    tb_target target = tb_choose(tb_get_settings()->backend, p);
    if (target.backend == TB_CPU && is_host_faster(call, p))
        host = route_to_host(call, p, "faster than the baseline kernels");
    if (host)
        return host;
    tb_report report;
    tb_begin(&report);
    tb_run(target, call->symbol->routine, p, &report);
    return NULL;
}
