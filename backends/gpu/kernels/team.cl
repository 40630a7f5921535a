/* For the factorisations. A team of threads takes one item, and each member some of its rows. The
 * last teams of a launch may be past the last item, and still come to every barrier. */
enum { TEAM = LESSER(THREADS, ROWS), TEAMS = THREADS / TEAM, MY_ROWS = ROWS / TEAM };

INLINE int my_team(void) {
    return THREAD / TEAM;
}

INLINE int my_row(int i) {
    return THREAD % TEAM + i * TEAM;
}

INLINE long my_item(gpu_parameters p) {
    return (p.first_group + GROUP) * TEAMS + my_team();
}

/* bad_pivot counts from 1 in this part, and is 0 if there is none. The part at the matrix's corner
 * sets info, and a later one changes it only from 0. */
INLINE void set_info(GLOBAL long *word, int bad_pivot, gpu_parameters p) {
    if (p.origin == 0)
        *word = bad_pivot;
    else if (bad_pivot && *word == 0)
        *word = p.origin + bad_pivot;
}
