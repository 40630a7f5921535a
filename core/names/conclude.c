#include "conclude.h"

#include "copy.h"
#include "process/message.h"

#include <ctype.h>
#include <dlfcn.h>
#include <math.h>

int tb_place_of(const tb_call *call, tb_fault fault, const tb_places places) {
    tb_interface interface = call->symbol->interface;
    return places[fault & ~TB_OWN_CHECK] + (interface == TB_CBLAS || interface == TB_LAPACKE);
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
    snprintf(name, sizeof name, "%c%-5s", tb_type_letter(symbol->type), symbol->routine->name);
    for (char *c = name; *c; c++)
        *c = (char)toupper(*c);
    typedef void handler(const char *, const int64_t *, size_t);
    handler *report = (handler *)find_handler("xerbla_", call->caller);
    if (report)
        report(name, &place, strlen(name));
    return report;
}

tb_function tb_reject(tb_call *call, tb_fault fault, const tb_places places) {
    tb_function host = fault & TB_OWN_CHECK ? NULL : tb_pass_to_host(call);
    int place = tb_place_of(call, fault, places);
    if (!host && !call_handler(call, place))
        tb_say("on entry to %s, parameter number %d (%s) had an illegal value", call->symbol->name,
               place, tb_argument_name(fault));
    return host;
}

TB_INLINE bool has_nan_in_run(const void *lowest, int64_t reals, bool is_double) {
    bool found = false;
    for (int64_t i = 0; i < reals; i++)
        found |= is_double ? isnan(((const double *)lowest)[i]) : isnan(((const float *)lowest)[i]);
    return found;
}

static bool has_nan(triblas_type type, const tb_matrix *m) {
    for (int64_t line = 0; line < tb_line_count(m); line++) {
        tb_matrix run = tb_line_like(m, m, line);
        int64_t step = labs(run.row_stride) == 1 ? run.rows : 1;
        run = run.row_stride < 0 ? tb_rows_reversed(run) : run;
        for (int64_t i = 0; i < run.rows; i += step) {
            const void *lowest = tb_address(&run, tb_element_size(type), i, 0);
            int64_t reals = step * (tb_is_complex(type) ? 2 : 1);
            if (tb_is_double(type) ? has_nan_in_run(lowest, reals, true)
                                   : has_nan_in_run(lowest, reals, false))
                return true;
        }
    }
    return false;
}

/* LAPACKE refuses a NaN unless told not to. */
static tb_fault find_nan(const tb_call *call, const tb_problem *p) {
    const char *setting = getenv("LAPACKE_NANCHECK");
    if (strstr(call->symbol->name, "_work") || (setting && strtol(setting, NULL, 10) == 0))
        return TB_NO_FAULT;
    if (has_nan(p->type, &p->a))
        return TB_BAD_A;
    return tb_definition_of(p)->roles.b && has_nan(p->type, &p->b) ? TB_BAD_B : TB_NO_FAULT;
}

tb_function tb_lack_workspace(tb_call *call, int64_t *info) {
    enum { WORK_MEMORY_ERROR = -1010 };
    *info = WORK_MEMORY_ERROR;
    return tb_pass_to_host(call);
}

/* A program may also have told the host to accept NaN, so that decides. */
tb_function tb_conclude_lapacke(tb_call *call, tb_problem *p, tb_fault fault,
                                const tb_places places, const tb_matrix *triangle, int64_t *info) {
    tb_fault with_nan = fault ? TB_NO_FAULT : find_nan(call, p);
    if (!with_nan)
        return tb_conclude_lapack(call, p, fault, places, triangle, info);
    *info = -tb_place_of(call, with_nan, places);
    return tb_pass_to_host(call);
}
