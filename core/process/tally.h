/* Totals of calls, by routine and backend. A tally has no pointers and no locks, so processes can
 * share one, and it is right however they end. */
#ifndef TB_TALLY_H
#define TB_TALLY_H

#include <stdatomic.h>
#include <stdint.h>

/* A class holds the orders from one power of two to the next. */
enum { TB_SIZE_CLASSES = 18, TB_TALLY_ROWS = 512 };

typedef struct {
    uint64_t calls, nanoseconds, flops;
    int64_t order, columns, batch;
} tb_totals;

typedef struct {
    _Atomic uint64_t calls, nanoseconds, flops;
    _Atomic int64_t order, columns, batch; /* of the latest call */
} tb_size_class;

typedef struct {
    _Atomic uint64_t key; /* 0 while the row is free */
    char routine[24], backend[8];
    tb_size_class classes[TB_SIZE_CLASSES];
} tb_tally_row;

/* Zeros make an empty one. Rows are taken in the order of first use. */
typedef struct {
    _Atomic int processes;
    tb_tally_row rows[TB_TALLY_ROWS];
} tb_tally;

/* Makes an empty tally, and the path by which this user's processes can join it, for as long as
 * this one lives. Both give NULL on failure. */
tb_tally *tb_share_tally(char *path, int path_size);
tb_tally *tb_join_tally(const char *path);

/* The row with these names, which is taken if it is new. NULL if there is no room. */
tb_tally_row *tb_find_row(tb_tally *tally, const char *routine, const char *backend);
int tb_count_rows(const tb_tally *tally);

void tb_add_to_row(tb_tally_row *row, const tb_totals *call);
/* The size is that of a call in the class that took the most time. */
tb_totals tb_sum_row(const tb_tally_row *row);

#endif
