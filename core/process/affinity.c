#include "affinity.h"

#include "linker.h"

#include <stdlib.h>
#include <strings.h>

bool tb_openmp_binds_threads(void) {
    const char *bind = getenv("OMP_PROC_BIND");
    if (bind)
        return strcasecmp(bind, "false") != 0;
    return getenv("OMP_PLACES") || getenv("GOMP_CPU_AFFINITY") || getenv("KMP_AFFINITY");
}

/* Only the first runtime is asked, since starting a second one can abort the program. */
static void add_openmp_places(cpu_set_t *cores) {
    static _Atomic(tb_function) found;
    tb_function count_places = found ? found : tb_find_next(&(tb_walk){0}, "omp_get_num_places");
    if (!count_places)
        return;
    found = count_places;
    tb_library runtime = tb_library_at(count_places);
    int (*size_of)(int) = (int (*)(int))tb_find_in(&runtime, "omp_get_place_num_procs");
    void (*list)(int, int *) = (void (*)(int, int *))tb_find_in(&runtime, "omp_get_place_proc_ids");
    for (int place = ((int (*)(void))count_places)(); size_of && list && place-- > 0;) {
        int ids[CPU_SETSIZE];
        int count = size_of(place) <= CPU_SETSIZE ? size_of(place) : 0;
        if (count > 0)
            list(place, ids);
        while (count-- > 0)
            CPU_SET(ids[count], cores);
    }
}

cpu_set_t tb_allowed_cores(void) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    sched_getaffinity(0, sizeof cores, &cores);
    if (tb_openmp_binds_threads())
        add_openmp_places(&cores);
    return cores;
}
