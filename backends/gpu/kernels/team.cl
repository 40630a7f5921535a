/* For the factorisations. A team of threads takes one item, and each member some of its rows. The
 * last teams of a launch may be past the last item, and still come to every barrier. The
 * kernel sets HAS_ROW_PAIRS. */
#include "info.cl"

enum {
    TEAM = LESSER(THREADS, GPU_TEAM(ROWS, HAS_ROW_PAIRS)),
    TEAMS = THREADS / TEAM,
    MY_ROWS = ROWS / TEAM
};

INLINE int my_team(void) {
    return THREAD / TEAM;
}

INLINE int my_row(int i) {
    return THREAD % TEAM + i * TEAM;
}

INLINE long my_item(gpu_parameters p) {
    return (p.first_group + GROUP) * TEAMS + my_team();
}

INLINE void team_barrier(void) {
#if CAN(WARPS)
    if (TEAM <= GPU_LANES) {
        warp_barrier();
        return;
    }
#endif
    BARRIER();
}
