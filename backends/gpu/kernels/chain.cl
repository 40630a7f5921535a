/* For a launch whose groups take their work by ticket, and wait for those with earlier tickets. A
 * launch without counters has no group that needs another. Where groups come back for more, each ends with
 * a ticket that is past the last. */
INLINE long my_ticket(LOCAL int *word, GLOBAL int *counters, gpu_parameters p) {
    if (!counters)
        return p.first_group + GROUP;
    if (THREAD == 0)
        *word = take_ticket(counters + GPU_STARTED, (int)(p.tickets + (p.groups < p.tickets ? p.groups : 0)));
    BARRIER();
    int ticket = *word;
    BARRIER();
    return ticket;
}

/* Returns the lesser of two counters, which may be the same, once it has reached wanted. */
INLINE int await_progress(LOCAL int *words, GLOBAL const int *first, GLOBAL const int *second,
                          int wanted) {
    if (THREAD < 2) {
        int progress = 0;
        while (progress < wanted)
            progress = read_progress(THREAD == 0 ? first : second);
        words[THREAD] = progress;
    }
    BARRIER();
    int least = LESSER(words[0], words[1]);
    BARRIER();
    return least;
}

/* The last group to finish leaves the counters at zero for the next launch. */
INLINE void leave_chain(LOCAL int *word, GLOBAL int *counters, gpu_parameters p) {
    if (!counters)
        return;
    BARRIER();
    if (THREAD == 0)
        *word = take_last_ticket(counters + GPU_FINISHED, (int)p.groups);
    BARRIER();
    if (*word == p.groups - 1)
        for (int i = GPU_PROGRESS + THREAD; i < p.counters; i += THREADS)
            counters[i] = 0;
}
