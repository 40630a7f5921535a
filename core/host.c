#include "host.h"

#include "cost.h"
#include "describe.h"

#include <ctype.h>
#include <dlfcn.h>
#include <string.h>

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
    if (tb_get_settings()->log)
        call->event =
            (tb_event){call->symbol->routine, call->symbol->type, TB_HOST,
                       .reason = "its integers are of unknown width", .seconds = -tb_seconds()};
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

int tb_place_of(const char *fault, const char *parameters) {
    fault += *fault == *TB_OWN_CHECK;
    size_t length = strlen(fault);
    int place = 1;
    for (; *parameters; parameters = strchr(parameters, ',') + 1, place++) {
        parameters += *parameters == ' ';
        if (strncmp(parameters, fault, length) == 0 && parameters[length] == ',')
            break;
    }
    return place;
}

/* The program's own handler comes before any library's. */
static tb_function find_handler(const char *name, const void *caller) {
    void *handler = dlsym(RTLD_DEFAULT, name);
    return handler ? (tb_function)handler : tb_find_foreign(name, caller);
}

static bool call_handler(const tb_call *call, int64_t place) {
    const tb_symbol *symbol = call->symbol;
    if (symbol->interface == TB_LAPACKE)
        return false;
    if (symbol->interface == TB_CBLAS) {
        typedef void handler(int64_t, const char *, const char *, ...);
        handler *report = (handler *)find_handler("cblas_xerbla", call->caller);
        if (report)
            report(place, symbol->name, "");
        return report;
    }
    char name[8];
    snprintf(name, sizeof name, "%c%-5s", tb_type_letter(symbol->type),
             tb_routine_names[symbol->routine]);
    for (char *c = name; *c; c++)
        *c = (char)toupper(*c);
    typedef void handler(const char *, const int64_t *, size_t);
    handler *report = (handler *)find_handler("xerbla_", call->caller);
    if (report)
        report(name, &place, strlen(name));
    return report;
}

tb_function tb_reject(tb_call *call, const char *fault, const char *parameters) {
    bool host_would_miss_it = *fault == *TB_OWN_CHECK;
    tb_function host = host_would_miss_it ? NULL : tb_pass_to_host(call);
    int place = tb_place_of(fault, parameters);
    if (!host && !call_handler(call, place))
        tb_say("on entry to %s, parameter number %d (%s) had an illegal value", call->symbol->name,
               place, fault + host_would_miss_it);
    return host;
}
