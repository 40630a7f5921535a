#include "host_bench.h"

#include "bind.h"
#include "process/message.h"
#include "routine.h"
#include "table.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Small calls are timed in a run, on copies of b that together stay in the L2 cache. The copies are
 * restored between runs, off the clock. A call that reads a large a needs no long run. */
enum { RUN_BYTES = 128 << 10, RUN_TRAFFIC = 16 << 20, LONGEST_RUN = 256, COLD_RUNS = 4 };

typedef struct {
    table table;
    const char *paths[MOST_CONTENDERS];
    char *settings[MOST_CONTENDERS]; /* VARIABLE=VALUE, with commas between */
    shape_list list;
    int rounds;
    double seconds;
} bench;

static void evict(const char *memory, int64_t bytes) {
    for (int64_t i = 0; i < bytes; i += 64) {
#if defined __x86_64__
        __builtin_ia32_clflush(memory + i);
#elif defined __aarch64__
        __asm__ volatile("dc civac, %0" : : "r"(memory + i) : "memory");
#else
        (void)memory;
#endif
    }
    __sync_synchronize();
}

static double time_call(const call *c, double budget, bool *is_wrong) {
    const trial *t = c->trial;
    int64_t spacing = tb_round_up(t->b.bytes, 64);
    int64_t most = tb_min(RUN_BYTES / spacing, (int64_t)(RUN_TRAFFIC / trial_bytes(t)));
    int64_t copies = t->shape.is_cold ? 1 : tb_max(1, tb_min(LONGEST_RUN, most));
    char *memory = allocate_or_exit(copies * spacing);
    double best = INFINITY;
    double spent = 0;
    /* The first run warms up, unless it alone is long enough for that not to matter. */
    for (int run = 0;
         run == 0 || spent < budget || (run < 3 && best < 0.2) || (run < 2 && best < 4); run++) {
        for (int64_t i = 0; i < copies; i++)
            copy_operand(memory + i * spacing, &t->b);
        if (t->shape.is_cold) {
            evict(memory, t->b.bytes);
            evict(c->a, t->a.bytes);
        }
        double start = tb_seconds();
        for (int64_t i = 0; i < copies; i++)
            c->make(c, memory + i * spacing);
        double elapsed = tb_seconds() - start;
        best = fmin(best, elapsed / (double)copies);
        spent += run ? elapsed : 0;
        if ((best < 1e-6 && run > 40) || (t->shape.is_cold && run == COLD_RUNS))
            break;
    }
    *is_wrong |= !is_right(t, memory + (copies - 1) * spacing, &c->integers);
    free(memory);
    return best;
}

static void time_contender(const bench *b, int who, timing *timings) {
    for (char *rest = b->settings[who]; rest;)
        putenv(strsep(&rest, ","));
    void *library = dlopen(b->paths[who], RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        tb_say("cannot load %s: %s", b->table.names[who], dlerror());
        exit(1);
    }
    offer_lapack(library);
    for (int i = 0; i < b->list.count; i++) {
        if (isatty(STDERR_FILENO))
            fprintf(stderr, "\r\033[K%s: %d of %d", b->table.names[who], i + 1, b->list.count);
        trial t = make_trial(&b->list.shapes[i], factorise_on_host);
        timing *row = &timings[i];
        row->flops = trial_flops(&t);
        row->bytes = trial_bytes(&t);
        call c;
        if (bind_call(&c, library, &t)) {
            double seconds = time_call(&c, b->seconds, &row->is_wrong[who]);
            row->seconds[who] = row->seconds[who] > 0 ? fmin(row->seconds[who], seconds) : seconds;
        }
        unbind_call(&c);
        free_trial(&t);
    }
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r\033[K");
}

/* Each library gets a process of its own, so that its idle threads slow no other. */
static int run_rounds(const bench *b) {
    timing *timings = mmap(NULL, (size_t)b->list.count * sizeof *timings, PROT_READ | PROT_WRITE,
                           MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (int turn = 0; timings != MAP_FAILED && turn < b->rounds * b->table.count; turn++) {
        int who = turn % b->table.count;
        pid_t child = fork();
        if (child == 0) {
            time_contender(b, who, timings);
            exit(0);
        }
        int status = 1;
        if (child < 0 || waitpid(child, &status, 0) < 0 || status) {
            tb_say("the run of %s failed", b->table.names[who]);
            return 1;
        }
    }
    return timings == MAP_FAILED || print_table(&b->table, &b->list, timings) > 0;
}

/* NAME=PATH[,VARIABLE=VALUE…] for a peer; NAME[,VARIABLE=VALUE…] for triblas. */
static void add_contender(bench *b, char *text, const char *own_path) {
    int who = b->table.count++;
    char *first = strsep(&text, ",");
    char *equals = own_path ? NULL : strchr(first, '=');
    b->settings[who] = text;
    b->paths[who] = own_path ? own_path : equals ? equals + 1 : first;
    if (equals)
        *equals = '\0';
    b->table.names[who] = equals || own_path ? first : basename(first);
}

static int usage(FILE *stream) {
    fprintf(
        stream,
        "usage: triblas bench [OPTION]... [SUITE | SHAPE]...\n"
        "Times triblas beside other libraries on the same inputs, and checks every result.\n\n"
        "  --peer [NAME=]PATH[,VAR=VALUE]...  a BLAS to compare with (default: liblapack.so.3)\n"
        "  --own NAME[,VAR=VALUE]...          triblas with these settings; may be repeated\n"
        "  --only PATTERN                     keep the shapes that match, such as '?getrf*'\n"
        "  --rounds N                         take the best of N rounds (default: 2)\n"
        "  --worst-first                      sort by ratio\n"
        "  --csv                              print CSV, with the means on stderr\n\n");
    describe_suites(stream);
    return stream == stdout ? 0 : 2;
}

int run_host_bench(int argc, char **argv, const char *library) {
    static const struct option options[] = {
        {"peer", required_argument, NULL, 'p'},  {"own", required_argument, NULL, 'o'},
        {"only", required_argument, NULL, 'm'},  {"rounds", required_argument, NULL, 'r'},
        {"worst-first", no_argument, NULL, 'w'}, {"csv", no_argument, NULL, 'c'},
        {"help", no_argument, NULL, 'h'},        {0}};
    static char default_own[] = "triblas";
    static char default_peer[] = "system=liblapack.so.3";
    static bench b = {.rounds = 2, .seconds = 0.004};
    char *peers[MOST_CONTENDERS];
    int peer_count = 0;
    const char *pattern = "*";
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == '?' || option == 'h')
            return usage(option == 'h' ? stdout : stderr);
        if ((option == 'p' || option == 'o') && b.table.count + peer_count == MOST_CONTENDERS - 1) {
            tb_say("a table holds at most %d libraries", MOST_CONTENDERS - 1);
            return 2;
        }
        if (option == 'm')
            pattern = optarg;
        if (option == 'p')
            peers[peer_count++] = optarg;
        if (option == 'o')
            add_contender(&b, optarg, library);
        if (option == 'r' && (b.rounds = (int)strtol(optarg, NULL, 10)) < 1) {
            tb_say("--rounds takes a whole number from 1");
            return 2;
        }
        b.table.worst_first |= option == 'w';
        b.table.as_csv |= option == 'c';
    }
    if (b.table.count == 0)
        add_contender(&b, default_own, library);
    b.table.own_count = b.table.count;
    for (int i = 0; i < tb_max(peer_count, 1); i++)
        add_contender(&b, peer_count ? peers[i] : default_peer, NULL);
    for (int i = optind; i < tb_max(argc, optind + 1); i++)
        if (!add_shapes(&b.list, i < argc ? argv[i] : "quick")) {
            tb_say("\"%s\" is neither a suite nor a shape", argv[i]);
            describe_suites(stderr);
            return 2;
        }
    keep_matching(&b.list, pattern);
    if (b.list.count == 0) {
        tb_say("no shape matches \"%s\"", pattern);
        return 2;
    }
    return run_rounds(&b);
}
