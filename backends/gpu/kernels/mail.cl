/* How the groups that share a block of columns, its members, show each other rows. Each word goes
 * with a stamp, which tells its reader that it has come, so no fence is needed. Members wait for
 * each other, and must all fit the device at once. */
typedef struct ALIGNED(16) {
    scalar row[COLS];
    union {
        int place;
        scalar multipliers[TURN];
    } with;
} letter;

enum {
    HAS_MEMBERS = (int)ROWS >= GPU_LEAST_MEMBER_ROWS,
    LETTERS = HAS_MEMBERS ? (int)GPU_MOST_MEMBERS : (int)TURN,
    ELEMENT_WORDS = ELEMENT_BYTES / 4
};

/* A letter is this member's to send if it has the present stamp. */
typedef struct {
    letter letters[LETTERS];
    int stamps[TURN];
} desk;

typedef struct {
    GLOBAL long *box, *other_box;
    int member, members, stamp;
} mail;

INLINE mail mail_for(GLOBAL int *counters, int ticket, gpu_parameters p) {
    int members = HAS_MEMBERS ? ((int)p.rows + ROWS - 1) / ROWS : 1;
    int words = GPU_BOX_WORDS(members, COLS, ELEMENT_WORDS);
    GLOBAL long *boxes = (GLOBAL long *)(counters + p.mail) + ticket / members * 2 * words;
    mail m = {boxes, boxes + words, ticket % members, members, 1};
    return m;
}

INLINE bool is_alone(const mail *m) {
    return !HAS_MEMBERS || m->members == 1;
}

/* The letters go from element k on: one from each member, or else TURN that have stamps. Two boxes
 * take turns, so no member may get two stamps ahead of another. With stamps, some have no letter
 * to send, and a roll call holds back the rest. */
INLINE void move_letters(LOCAL desk *d, const mail *m, int k, bool has_stamps, bool sends) {
    int length = (COLS - k) * ELEMENT_WORDS + (has_stamps ? TURN * ELEMENT_WORDS : 1);
    int words = (has_stamps ? TURN : m->members) * length;
    int first = sends && !has_stamps ? m->member * length : 0;
    ROLLED
    for (int w = first + THREAD; w < (sends && !has_stamps ? first + length : words);
         w += THREADS) {
        int n = sends && !has_stamps ? m->member : (int)((unsigned)w / length);
        LOCAL int *word = (LOCAL int *)&d->letters[n].row[k] + (w - n * length);
        bool is_mine = has_stamps ? d->stamps[n] == m->stamp : n == m->member;
        if (sends && is_mine)
            send(m->box + w, *word, m->stamp);
        if (!sends && !is_mine)
            *word = receive(m->box + w, m->stamp);
    }
    int called = THREADS - 1 - THREAD;
    if (has_stamps && sends && called == m->member)
        send(m->box + words + called, 0, m->stamp);
    if (has_stamps && !sends && called < m->members)
        receive(m->box + words + called, m->stamp);
    BARRIER();
}

INLINE void send_letters(LOCAL desk *d, const mail *m, int k, bool has_stamps) {
    move_letters(d, m, k, has_stamps, true);
}

INLINE void receive_letters(LOCAL desk *d, mail *m, int k, bool has_stamps) {
    move_letters(d, m, k, has_stamps, false);
    GLOBAL long *used = m->box;
    m->box = m->other_box;
    m->other_box = used;
    m->stamp++;
}
