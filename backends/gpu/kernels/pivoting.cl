/* LAPACK's choice of a pivot: the largest |re| + |im|, and of equals the first. The kernel gives
 * the type of a row_number. */
enum { HAS_ROW_PAIRS = CAN(WARPS) };
#include "team.cl"

typedef struct {
    real size;
    row_number row;
} candidate;

/* Any number beats this. */
INLINE candidate no_candidate(int diagonal) {
    candidate none = {-1, diagonal};
    return none;
}

/* A NaN wins on the diagonal, and loses anywhere else. */
INLINE candidate candidate_of(scalar x, row_number row, int diagonal) {
    real size = magnitude(x);
    bool always_wins = (row == diagonal) & (size != size);
    candidate entry = {always_wins ? (real)INFINITY : size, row};
    return entry;
}

INLINE bool beats(candidate one, candidate other) {
    return (one.size > other.size) | ((one.size == other.size) & (one.row < other.row));
}

INLINE candidate either(bool condition, candidate if_true, candidate if_false) {
    real size = condition ? if_true.size : if_false.size;
    candidate chosen = {size, (row_number)choose_long(condition, if_true.row, if_false.row)};
    return chosen;
}

INLINE candidate better(candidate best, candidate other) {
    return either(beats(other, best), other, best);
}

#if CAN(WARPS)
enum { HAS_WARP_SEARCH = sizeof(row_number) == sizeof(int) };

/* Sizes are in the order of their bits, which a warp compares a word at a time. */
INLINE candidate best_in_warp(candidate mine) {
    enum { LEAST = -0x7fffffff - 1 };
#if REAL_BYTES == 8
    int high = (int)(DOUBLE_BITS(mine.size) >> 32), low = (int)DOUBLE_BITS(mine.size) ^ LEAST;
    int best_high = most_in_warp(high);
    int best_low = most_in_warp(high == best_high ? low : LEAST);
    bool is_best = (high == best_high) & (low == best_low);
    real size = BITS_DOUBLE((long)best_high * 0x100000000 + (unsigned)(best_low ^ LEAST));
#else
    real size = BITS_FLOAT(most_in_warp(FLOAT_BITS(mine.size)));
    bool is_best = FLOAT_BITS(mine.size) == FLOAT_BITS(size);
#endif
    candidate best = {size, ~most_in_warp(is_best ? ~(int)mine.row : LEAST)};
    return best;
}

/* Each finalist is the best of a warp. */
enum { WARPS = TEAM / GPU_LANES };

INLINE candidate best_by_warps(LOCAL candidate *finalists, candidate mine) {
    if (TEAM < GPU_LANES) {
        UNROLL
        for (int distance = 1; distance < TEAM; distance *= 2) {
            int lane = THREAD % GPU_LANES ^ distance;
            candidate other = {real_from_lane(mine.size, lane), int_from_lane((int)mine.row, lane)};
            mine = better(mine, other);
        }
    } else {
        mine = best_in_warp(mine);
    }
    if (WARPS > 1 && THREAD % GPU_LANES == 0)
        finalists[THREAD / GPU_LANES] = mine;
    team_barrier();
    finalists += my_team() * WARPS;
    return WARPS > 2    ? best_in_warp(finalists[THREAD % GREATER(WARPS, 1)])
           : WARPS == 2 ? better(finalists[0], finalists[1])
                        : mine;
}
#else
enum { HAS_WARP_SEARCH = false };
#endif

/* Otherwise each finalist is the best of a share of its team. */
enum { FINALISTS = TEAM >= 256 ? 16 : TEAM >= 64 ? 8 : 4 };

/* Each team's finalists, and then each thread's candidate. */
typedef candidate candidate_list[HAS_WARP_SEARCH ? THREADS / 32 : TEAMS * FINALISTS + THREADS];

INLINE candidate best_of(LOCAL const candidate *list, int count, int step) {
    candidate best = list[0];
    UNROLL_BY(4)
    for (int n = 1; n < count; n++)
        best = better(best, list[n * step]);
    return best;
}

/* Has a barrier for the team. */
INLINE candidate best_in_team(LOCAL candidate *list, candidate mine) {
#if CAN(WARPS)
    if (HAS_WARP_SEARCH)
        return best_by_warps(list, mine);
#endif
    LOCAL candidate *finalists = list + my_team() * FINALISTS;
    LOCAL candidate *entry = list + TEAMS * FINALISTS + THREAD;
    *entry = mine;
    BARRIER();
    if (my_row(0) < FINALISTS)
        finalists[my_row(0)] = best_of(entry, TEAM / FINALISTS, FINALISTS);
    BARRIER();
    return best_of(finalists, FINALISTS, 1);
}
