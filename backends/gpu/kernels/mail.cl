/* How the groups that share a block of columns, its members, show each other rows. Each word goes
 * with a stamp, which tells its reader that it has come, so no fence is needed. Members wait for
 * each other, and must all fit the device at once. */
typedef struct ALIGNED(16) {
    scalar row[COLS];
    union {
        candidate offer;
        scalar multipliers[TURN];
    } with;
} letter_text;

enum { LETTER_WORDS = GPU_LETTER_WORDS(ELEMENT_BYTES) };

typedef union {
    letter_text text;
    int words[LETTER_WORDS];
} letter;

enum {
    HAS_MEMBERS = ROWS == GPU_MEMBER_ROWS,
    LETTERS = HAS_MEMBERS ? (int)GPU_MOST_MEMBERS : (int)TURN
};

/* A letter is this member's to send if it has the present stamp. */
typedef struct {
    letter letters[LETTERS];
    int stamps[LETTERS];
} desk;

typedef struct {
    GLOBAL long *boxes;
    int member, members, stamp;
} mail;

/* Completes the first count letters on every member's desk, between two barriers. Two boxes take
 * turns, so no member may get two stamps ahead of another. Where some have no letter to send, a
 * roll call holds back the rest. */
INLINE void exchange(LOCAL desk *d, mail *m, int count, bool has_roll_call) {
    BARRIER();
    if (!HAS_MEMBERS || m->members == 1)
        return;
    GLOBAL long *box = m->boxes + m->stamp % 2 * GPU_BOX_WORDS(m->members, ELEMENT_BYTES);
    int word = THREAD % LETTER_WORDS, first = THREAD / LETTER_WORDS;
    int called = THREADS - 1 - THREAD;
    GLOBAL long *roll = box + count * LETTER_WORDS + called;
    ROLLED
    for (int n = first; n < count; n += THREADS / LETTER_WORDS)
        if (d->stamps[n] == m->stamp)
            send(box + n * LETTER_WORDS + word, d->letters[n].words[word], m->stamp);
    if (has_roll_call && called == m->member)
        send(roll, 0, m->stamp);
    BARRIER();
    ROLLED
    for (int n = first; n < count; n += THREADS / LETTER_WORDS)
        if (d->stamps[n] != m->stamp)
            d->letters[n].words[word] = receive(box + n * LETTER_WORDS + word, m->stamp);
    if (has_roll_call && called < m->members)
        receive(roll, m->stamp);
    BARRIER();
    m->stamp++;
}
