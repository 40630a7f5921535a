#include "spelling.h"

#include "routine.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

static const char *const letters[FLAG_COUNT] = {"LR", "LU", "NTC", "NU"};

static bool parse_sizes(const char *text, shape *s) {
    int64_t *sizes[] = {&s->order, &s->count, &s->batch};
    for (int i = 0; i < 3; i++) {
        char *rest;
        *sizes[i] = strtoll(text, &rest, 10);
        if (*sizes[i] < 1 || *sizes[i] > 1 << 24)
            return false;
        if (i == 0)
            s->count = s->order;
        if (tolower(*rest) != 'x')
            return !*rest;
        text = rest + 1;
    }
    return false;
}

static bool parse_field(const char *field, shape *s) {
    if (isdigit((unsigned char)*field))
        return parse_sizes(field, s);
    if (strncasecmp(field, "pad=", 4) == 0) {
        char *rest;
        s->pad = strtoll(field + 4, &rest, 10);
        return !*rest && s->pad >= 0 && s->pad < 1 << 24;
    }
    if (strcasecmp(field, "rows") == 0)
        return s->by_rows = true;
    if (strcasecmp(field, "lu") == 0)
        return s->on_lu_factors = true;
    if (strcasecmp(field, "gp") == 0)
        return s->on_gaussian_process = true;
    if (strcasecmp(field, "cold") == 0)
        return s->is_cold = true;
    for (int i = 0; i < FLAG_COUNT; i++) {
        s->flags[i] = (char)toupper(field[i]);
        if (!field[i] || !strchr(letters[i], s->flags[i]))
            return false;
    }
    return !field[FLAG_COUNT];
}

bool parse_shape(const char *text, shape *s) {
    char copy[128];
    snprintf(copy, sizeof copy, "%s", text);
    char *rest = copy;
    const char *name = strsep(&rest, ":");
    const char *type = *name ? strchr("sdcz", tolower(*name)) : NULL;
    *s = (shape){.group = "given", .flags = "LLNN", .batch = 1};
    while (type && s->routine < ROUTINE_COUNT && strcasecmp(name + 1, row_of(s)->name) != 0)
        s->routine++;
    if (!type || s->routine == ROUTINE_COUNT)
        return false;
    s->type = (triblas_type)(4 - strlen(type));
    while (rest)
        if (!parse_field(strsep(&rest, ":"), s))
            return false;
    *s = normalised(*s);
    return s->order > 0;
}

shape_name name_of(const shape *s) {
    shape_name name;
    char letter = "sdcz"[s->type];
    char batch[24] = "";
    char pad[32] = "";
    if (s->batch > 1)
        snprintf(batch, sizeof batch, "x%" PRId64, s->batch);
    if (s->pad)
        snprintf(pad, sizeof pad, ":pad=%" PRId64, s->pad);
    snprintf(name.text, sizeof name.text, "%c%s:%s:%" PRId64 "x%" PRId64 "%s%s%s%s%s%s", letter,
             row_of(s)->name, s->flags, s->order, s->count, batch, s->by_rows ? ":rows" : "", pad,
             s->on_lu_factors ? ":lu" : "", s->on_gaussian_process ? ":gp" : "",
             s->is_cold ? ":cold" : "");
    return name;
}
