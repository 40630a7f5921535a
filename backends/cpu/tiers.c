#include "tiers.h"

#include "serial.h"
#include "thread.h"

#include <stdatomic.h>
#include <stdlib.h>

/* A set of tiers is the bits of a word. */
enum { MOST_TIERS = 64 };

/* A member waits so many spins for a turn that nobody has begun, and then takes it. */
enum { PATIENCE = 200 };

/* What it takes to pay for a turn's messages: in the matrix, and in one column of a tier. */
enum { LEAST_BYTES = 300 << 10, LEAST_COLUMN_BYTES = 2048 };

/* Turns are counted from 1, and on through a matrix's panels. */
typedef struct {
    _Alignas(64) _Atomic int64_t begun;
    cpu_scratch memory;
    cpu_offer offers[2];
} tier_state;

struct cpu_team {
    const cpu_kernels *kernels;
    char *reserve; /* for tiers that find no room in a member's scratch, so seldom touched */
    _Atomic bool is_given_up;
    tier_state *tiers;
};

int cpu_count_tiers(const tb_problem *p, int64_t rows, int64_t cols, int64_t threads) {
    int64_t size = tb_element_size(p->type);
    if (threads == 1 || rows * (cols + CPU_CHUNK_COLUMNS) * size < LEAST_BYTES)
        return 1;
    int64_t worth = (rows - cols) / tb_max(cols, LEAST_COLUMN_BYTES / size);
    return worth < 2 ? 1 : (int)tb_min(tb_min(worth, threads), MOST_TIERS);
}

static int64_t top_of(const cpu_kernels *k, int64_t cols) {
    return tb_round_up(cols, k->lanes);
}

static int64_t tier_bytes(const cpu_kernels *k, const tb_problem *p, int64_t cols, int tiers) {
    int64_t top = top_of(k, cols);
    tb_matrix tier = {.rows = top + tb_ceil_div(p->b.rows - top, tiers), .cols = cols};
    return tb_round_up(cpu_packed_bytes(k, p, &tier), CPU_SCRATCH_ALIGNMENT);
}

bool cpu_fits_tiers(cpu_plan plan, const tb_problem *p, int tiers) {
    return p->b.cols <= CPU_CHUNK_COLUMNS ||
           (p->b.cols <= CPU_LEAF &&
            tier_bytes(plan.kernels, p, p->b.cols, tiers) <= cpu_cache_bytes * 3 / 4);
}

cpu_team *cpu_new_team(cpu_plan plan, const tb_problem *p, int64_t cols, int tiers) {
    const cpu_kernels *k = plan.kernels;
    tb_matrix all = {.rows = p->b.rows + tiers * (top_of(k, cols) + k->lanes), .cols = cols};
    cpu_team *team =
        malloc(sizeof *team + (size_t)tiers * sizeof(tier_state) +
               (size_t)(cpu_packed_bytes(k, p, &all) + (tiers + 1) * CPU_SCRATCH_ALIGNMENT));
    if (!team)
        return NULL;
    tier_state *states = (tier_state *)cpu_aligned((char *)(team + 1));
    *team = (cpu_team){k, (char *)(states + tiers), false, states};
    for (tier_state *s = states; s < states + tiers; s++) {
        atomic_init(&s->begun, 0);
        atomic_init(&s->offers[0].turn, 0);
        atomic_init(&s->offers[1].turn, 0);
    }
    return team;
}

/* What a member knows. */
typedef struct {
    cpu_team *team;
    const tb_problem *p;
    int count;
    cpu_scratch room;
    int64_t column, turn;
} member_state;

/* Of equal sizes, the first tier's has the first row. */
static const cpu_offer *best_offer(const member_state *m, int64_t turn) {
    const cpu_offer *best = &m->team->tiers[0].offers[turn % 2];
    for (int i = 1; i < m->count; i++) {
        const cpu_offer *offer = &m->team->tiers[i].offers[turn % 2];
        best = offer->size > best->size ? offer : best;
    }
    return best;
}

static cpu_scratch find_room(member_state *m, int index) {
    const cpu_team *team = m->team;
    int64_t bytes = tier_bytes(team->kernels, m->p, m->p->b.cols, m->count);
    bool fits = m->room.memory && bytes <= m->room.bytes;
    return (cpu_scratch){fits ? cpu_take(&m->room, bytes) : team->reserve + index * bytes, bytes};
}

/* Returns false if another member has begun it. */
static bool take_turn(member_state *m, int index) {
    tier_state *s = &m->team->tiers[index];
    int64_t begun = s->begun;
    if (begun >= m->turn || !atomic_compare_exchange_strong(&s->begun, &begun, m->turn))
        return false;
    if (m->column == 0)
        s->memory = find_room(m, index);
    const cpu_kernels *k = m->team->kernels;
    int64_t top = top_of(k, m->p->b.cols);
    cpu_tier tier = {m->p, top, cpu_share(index, m->count, m->p->b.rows - top, k->lanes),
                     s->memory};
    tier.rows.first += top;
    cpu_offer *offer = &s->offers[m->turn % 2];
    k->take_turn(&tier, m->column, m->column ? best_offer(m, m->turn - 1) : NULL, offer);
    atomic_store_explicit(&offer->turn, m->turn, memory_order_release);
    return true;
}

static uint64_t unfinished_tiers(const member_state *m) {
    uint64_t tiers = 0;
    for (int i = 0; i < m->count; i++)
        tiers |= (uint64_t)(m->team->tiers[i].offers[m->turn % 2].turn < m->turn) << i;
    return tiers;
}

/* Returns those of these tiers whose turn it has taken. */
static uint64_t take_turns(member_state *m, uint64_t tiers) {
    for (uint64_t rest = tiers; rest; rest &= rest - 1)
        if (!take_turn(m, __builtin_ctzll(rest)))
            tiers ^= rest & -rest;
    return tiers;
}

static void give_up(void *team) {
    ((cpu_team *)team)->is_given_up = true;
}

/* A member keeps the tiers that it has taken over, until their own members are quicker. */
bool cpu_factor_as_member(cpu_team *team, const tb_problem *p, int member, int members) {
    member_state m = {team, p, members, cpu_heap_scratch(), 0, 2 * p->origin + 1};
    uint64_t adopted = 0;
    tb_cleanup cleanup;
    _pthread_cleanup_push(&cleanup, give_up, team);
    for (; m.column <= p->b.cols && !team->is_given_up; m.column++, m.turn++) {
        take_turn(&m, member);
        adopted = take_turns(&m, adopted);
        uint64_t late;
        for (unsigned spins = 1; (late = unfinished_tiers(&m)) && !team->is_given_up; spins++) {
            if (spins % PATIENCE == 0)
                adopted |= take_turns(&m, late);
            tb_relax_holding_work(spins);
        }
    }
    _pthread_cleanup_pop(&cleanup, false);
    return !team->is_given_up;
}

typedef struct {
    cpu_team *team;
    const tb_problem *p;
    int members;
} job;

static void run_member(void *context, int64_t member) {
    const job *j = context;
    cpu_factor_as_member(j->team, j->p, (int)member, j->members);
}

bool cpu_run_in_tiers(const tb_config *config, cpu_plan plan, const tb_problem *p, int tiers) {
    job j = {cpu_new_team(plan, p, p->b.cols, tiers), p, tiers};
    if (!j.team)
        return false;
    tb_cleanup cleanup;
    _pthread_cleanup_push(&cleanup, free, j.team);
    config->parallel_for(tiers, tiers, run_member, &j);
    _pthread_cleanup_pop(&cleanup, true);
    return true;
}
