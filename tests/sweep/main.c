/* usage: sweep s|d|c|z heap|no-heap ROUTINE...
 * Calls each routine at every order and with every set of flags, and stops at a wrong result. The
 * environment chooses the instruction set and the method. */
#include "routines.h"

#include <stdio.h>
#include <stdlib.h>

/* Up to here calls are cheap, and run on scratch that has little to spare. */
enum { LAST_STACK_ORDER = 128 };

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
                                   {"her2", try_her2, "L", "LU", "NT", "N", false}};

static bool has_heap;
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
    int most_narrow = c.order <= 256 ? 4 : 8;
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

/* Where trying every variant costs too much, they take turns along the orders and the flags. */
static void try_orders(const routine *r, call c, bool is_thorough) {
    static int turn;
    int variants = r->has_columns ? VARIANTS : 2;
    turn++;
    for (c.order = 1; c.order <= LAST_ORDER; c.order++)
        for (int variant = 0; variant < variants; variant++)
            if ((is_thorough && c.order <= LAST_STACK_ORDER) ||
                variant == (c.order + turn) % variants)
                try_variant(r, c, variant);
}

static void try_flags(const routine *r, call c, bool is_thorough) {
    for (const char *side = r->sides; (c.side = *side); side++)
        for (const char *uplo = r->uplos; (c.uplo = *uplo); uplo++)
            for (const char *trans = r->transposes; (c.trans = *trans); trans++)
                for (const char *diag = r->diags; (c.diag = *diag); diag++)
                    if (c.trans != 'C' || tb_is_complex(c.type))
                        try_orders(r, c, is_thorough);
}

int main(int argc, char **argv) {
    const char *letters = "sdcz";
    const char *letter = argc > 3 ? strchr(letters, *argv[1]) : NULL;
    call c = {0};
    if (!letter || triblas_create(&c.handle, NULL))
        return 2;
    c.type = (triblas_type)(letter - letters);
    has_heap = strcmp(argv[2], "heap") == 0;
    make_problems(c.type);
    for (int i = 3; i < argc; i++)
        for (size_t k = 0; k < sizeof routines / sizeof *routines; k++)
            if (strcmp(argv[i], routines[k].name) == 0)
                try_flags(&routines[k], c, has_heap && !getenv("TRIBLAS_METHOD"));
    printf("%ld calls and %ld requests for scratch on %s\n", calls, heap_requests,
           triblas_device_name(c.handle));
    triblas_destroy(c.handle);
    return 0;
}
