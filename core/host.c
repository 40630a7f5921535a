#include "host.h"

#include "describe.h"

#include <ctype.h>
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <string.h>

_Atomic tb_integers tb_probed_integers;

/* What this thread is passing to the host, and from where on its stack. */
static _Thread_local const tb_symbol *passing;
static _Thread_local const void *passing_frame;

/* The definition that a loaded library sees, unless it is in a copy of triblas. The library that
 * has it stays loaded from here on, since its address is cached. */
static void *foreign(void *definition) {
    Dl_info owner;
    if (!definition || !dladdr(definition, &owner))
        return NULL;
    void *library = dlopen(owner.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    void *marker = library ? dlsym(library, "triblas_version") : NULL;
    Dl_info markers_owner;
    if (marker && dladdr(marker, &markers_owner) && markers_owner.dli_fbase == owner.dli_fbase)
        return NULL;
    return definition;
}

static void *find_from_library(const char *path, const char *name) {
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return NULL;
    void *definition = foreign(dlsym(library, name));
    dlclose(library);
    return definition;
}

typedef struct {
    int skip;
    char path[PATH_MAX];
} library_search;

static int copy_nth_path(struct dl_phdr_info *library, size_t size, void *data) {
    (void)size;
    library_search *search = data;
    if (search->skip-- > 0)
        return 0;
    snprintf(search->path, sizeof search->path, "%s", library->dlpi_name);
    return 1;
}

/* One path per walk, because dlopen inside a walk can deadlock with another thread's dlopen. */
static void *find_in_any_library(const char *name) {
    void *definition = NULL;
    library_search search;
    for (int i = 1; !definition; i++) {
        search.skip = i;
        if (!dl_iterate_phdr(copy_nth_path, &search))
            break;
        definition = find_from_library(search.path, name);
    }
    return definition;
}

/* In the dynamic linker's order: the global scope, then the caller's private one (as in Python).
 * A tail call hides the caller, so every other library comes last. */
static tb_function find(const char *name, const void *caller) {
    Dl_info origin;
    void *definition = foreign(dlsym(RTLD_NEXT, name));
    if (!definition && dladdr(caller, &origin))
        definition = find_from_library(origin.dli_fname, name);
    if (!definition)
        definition = find_in_any_library(name);
    dlerror(); /* leaves no failed look-up for the program's next dlerror */
    return (tb_function)definition;
}

/* The count is 3 to a 32-bit BLAS and negative to a 64-bit one, which then returns 0. */
tb_integers tb_probe_integers(const void *caller) {
    typedef int32_t isamax(const int64_t *, const float *, const int64_t *);
    isamax *probe = (isamax *)find("isamax_", caller);
    const int64_t count = 3 - (INT64_C(1) << 32);
    const int64_t increment = 1;
    const float x[] = {1, 2, 1};
    tb_integers integers = probe && probe(&count, x, &increment) == 0 ? TB_64_BIT : TB_32_BIT;
    tb_probed_integers = integers;
    return integers;
}

tb_function tb_pass_to_host(tb_call *call) {
    /* A mark that is not above us on the stack was left by an xerbla that jumped out. */
    if (passing == call->symbol && (uintptr_t)call < (uintptr_t)passing_frame)
        return NULL;
    tb_function host = call->symbol->host;
    if (!host)
        call->symbol->host = host = find(call->symbol->name, call->caller);
    if (host) {
        call->outer = passing;
        call->outer_frame = passing_frame;
        call->event.reason = NULL;
        passing = call->symbol;
        passing_frame = call;
    }
    return host;
}

void tb_return_from_host(tb_call *call) {
    passing = call->outer;
    passing_frame = call->outer_frame;
    if (call->event.reason) {
        call->event.seconds += tb_seconds();
        tb_log(&call->event);
    }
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
    return handler ? (tb_function)handler : find(name, caller);
}

static bool call_handler(const tb_call *call, int64_t place) {
    const tb_symbol *symbol = call->symbol;
    if (strstr(symbol->name, "LAPACKE_"))
        return false;
    if (strstr(symbol->name, "cblas_")) {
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
