/* LAPACK's choice of a pivot: the largest |re| + |im|, and of equals the first. */
#include "team.cl"

typedef struct {
    real size;
    long row;
} candidate;

/* Any number beats this. */
INLINE candidate no_candidate(int diagonal) {
    candidate none = {-1, diagonal};
    return none;
}

INLINE candidate better(candidate best, candidate other) {
    bool wins = (other.size > best.size) | ((other.size == best.size) & (other.row < best.row));
    real size = wins ? other.size : best.size;
    candidate winner = {size, choose_long(wins, other.row, best.row)};
    return winner;
}

/* A NaN wins on the diagonal, and loses anywhere else. */
INLINE candidate with_element(candidate best, scalar x, long row, int diagonal) {
    real size = magnitude(x);
    bool always_wins = (row == diagonal) & (size != size);
    candidate other = {always_wins ? (real)INFINITY : size, row};
    return better(best, other);
}

/* Each finalist is the best of a share of its team. */
enum { FINALISTS = TEAM >= 256 ? 16 : TEAM >= 64 ? 8 : 4 };

/* Each thread's candidate, and then each team's finalists. */
typedef struct {
    long rows[THREADS + TEAMS * FINALISTS];
    real sizes[THREADS + TEAMS * FINALISTS];
} candidate_list;

INLINE void enter(LOCAL candidate_list *list, int place, candidate entry) {
    list->rows[place] = entry.row;
    list->sizes[place] = entry.size;
}

INLINE candidate best_of(LOCAL const candidate_list *list, int first, int count, int step) {
    candidate best = {list->sizes[first], list->rows[first]};
    UNROLL_BY(4)
    for (int n = 1; n < count; n++) {
        candidate other = {list->sizes[first + n * step], list->rows[first + n * step]};
        best = better(best, other);
    }
    return best;
}

INLINE long best_row_in_team(LOCAL candidate_list *list, candidate mine) {
    int finalists = THREADS + my_team() * FINALISTS;
    enter(list, THREAD, mine);
    BARRIER();
    if (my_row(0) < FINALISTS)
        enter(list, finalists + my_row(0), best_of(list, THREAD, TEAM / FINALISTS, FINALISTS));
    BARRIER();
    return best_of(list, finalists, FINALISTS, 1).row;
}

/* Under a zero pivot there are only zeros, which stay. */
INLINE scalar multiplier(scalar x, scalar pivot) {
    return equals(pivot, 0) ? x : quotient(x, pivot);
}
