/* usage: sweep s|d|c|z heap|no-heap THOROUGH_ORDER PART PARTS ROUTINE...
 * Calls each routine at every order, and stops at a wrong result. Up to THOROUGH_ORDER, every set
 * of flags meets every width and leading dimension. Above it those take turns, and the sets of
 * flags are dealt out among PARTS runs. The environment chooses the kernels and the method. */
#include "routines.h"

#include <stdio.h>
#include <stdlib.h>

/* The letters are the flags that lead to different strides or kernels. */
typedef struct {
    const char *name;
    trial *is_right;
    const char *sides, *uplos, *transposes, *diags;
    bool has_columns;
} routine;

static const routine routines[] = {{"trsm", try_trsm, "LR", "LU", "NTC", "NU", true},
                                   {"trsv", try_trsv, "L", "LU", "NTC", "NU", false},
                                   {"trtri", try_trtri, "L", "LU", "N", "NU", false},
                                   {"trtrs", try_trtrs, "L", "LU", "NTC", "NU", true},
                                   {"potrs", try_potrs, "L", "LU", "N", "N", true},
                                   {"getrs", try_getrs, "L", "L", "NTC", "N", true},
                                   {"syr2", try_syr2, "L", "LU", "N", "N", false},
                                   {"her2", try_her2, "L", "LU", "NT", "N", false},
                                   {"potrf", try_potrf, "L", "LU", "N", "N", false},
                                   {"posv", try_posv, "L", "LU", "N", "N", true},
                                   {"potri", try_potri, "L", "LU", "N", "N", false},
                                   {"getrf", try_getrf, "LR", "L", "NT", "N", false},
                                   {"gesv", try_gesv, "L", "L", "N", "N", true},
                                   {"getri", try_getri, "L", "L", "NT", "N", false},
                                   {"gecon", try_gecon, "LR", "L", "N", "N", false},
                                   {"pocon", try_pocon, "L", "LU", "N", "N", false},
                                   {"trcon", try_trcon, "LR", "LU", "N", "NU", false}};

static bool has_heap;
static long thorough_order, part, parts;
static long calls, heap_requests;

/* Takes the C library's place. The cpu module has its scratch from here. */
void *aligned_alloc(size_t alignment, size_t size) {
    void *memory;
    heap_requests++;
    return has_heap && posix_memalign(&memory, alignment, size) == 0 ? memory : NULL;
}

/* One more than a register tile takes. */
static int columns_of_two_panels(const call *c) {
    const char *kernels = triblas_device_name(c->handle);
    bool is_avx512 = strstr(kernels, "avx512");
    int lanes = (is_avx512                 ? 16
                 : strstr(kernels, "avx2") ? 8
                                           : 4) /
                (tb_is_double(c->type) ? 2 : 1);
    return 1 + lanes * (!tb_is_complex(c->type) ? 3 : is_avx512 ? 2 : 1);
}

/* One column, a few for the narrow kernels or the short vectors, and too many for either. */
enum { WIDTHS = 3, VARIANTS = 2 * WIDTHS };

static void try_variant(const routine *r, call c, int variant) {
    int most_narrow = c.order <= 256 ? 3 : 9;
    const int columns[WIDTHS] = {1, 2 + (int)(lrand48() % (most_narrow - 1)),
                                 (int)tb_max(columns_of_two_panels(&c), most_narrow + 1)};
    c.columns = r->has_columns ? columns[variant / 2] : 1;
    c.has_power_of_two_ld = variant % 2;
    c.is_plain = lrand48() % 2;
    calls++;
    if (r->is_right(&c))
        return;
    printf("wrong: %s %c%c%c%c, order %d, %d columns, %s ld, %s\n", r->name, c.side, c.uplo,
           c.trans, c.diag, c.order, c.columns, c.has_power_of_two_ld ? "power-of-two" : "padded",
           c.is_plain ? "plain" : "with alpha or increments");
    exit(1);
}

static void try_orders(const routine *r, call c) {
    static int turn;
    int variants = r->has_columns ? VARIANTS : 2;
    turn++;
    for (c.order = 1; c.order <= thorough_order; c.order++)
        for (int variant = 0; variant < variants; variant++)
            try_variant(r, c, variant);
    /* The skip at every seventh order keeps a flag from going with the order's parity. */
    for (int variant = turn; c.order <= LAST_ORDER; c.order++)
        if ((c.order + c.order / 7 + turn) % parts == part)
            try_variant(r, c, variant++ % variants);
}

static void try_flags(const routine *r, call c) {
    for (const char *side = r->sides; (c.side = *side); side++)
        for (const char *uplo = r->uplos; (c.uplo = *uplo); uplo++)
            for (const char *trans = r->transposes; (c.trans = *trans); trans++)
                for (const char *diag = r->diags; (c.diag = *diag); diag++)
                    if (c.trans != 'C' || tb_is_complex(c.type))
                        try_orders(r, c);
}

int main(int argc, char **argv) {
    const char *letters = "sdcz";
    const char *letter = argc > 6 ? strchr(letters, *argv[1]) : NULL;
    call c = {0};
    if (!letter || triblas_create(&c.handle, NULL))
        return 2;
    c.type = (triblas_type)(letter - letters);
    has_heap = strcmp(argv[2], "heap") == 0;
    thorough_order = strtol(argv[3], NULL, 10);
    part = strtol(argv[4], NULL, 10);
    parts = strtol(argv[5], NULL, 10);
    make_problems(c.type);
    for (int i = 6; i < argc; i++)
        for (size_t k = 0; k < sizeof routines / sizeof *routines; k++)
            if (strcmp(argv[i], routines[k].name) == 0)
                try_flags(&routines[k], c);
    printf("%ld calls and %ld requests for scratch on %s\n", calls, heap_requests,
           triblas_device_name(c.handle));
    triblas_destroy(c.handle);
    return 0;
}
