/* Reads environment variables. A setuid program has none. */
#ifndef TB_ENVIRONMENT_H
#define TB_ENVIRONMENT_H

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static inline const char *tb_skip_blanks(const char *text) {
    return text + strspn(text, " \t\r\n");
}

/* NULL if the variable is not set, or is blank. */
static inline const char *tb_value_of(const char *variable) {
    const char *value = secure_getenv(variable);
    return value && *tb_skip_blanks(value) ? value : NULL;
}

/* The whole number that text starts with, or −1. Either pointer may be NULL. */
static inline int tb_leading_count(const char *text, const char **rest) {
    if (!text)
        return -1;
    char *end;
    long number = strtol(text, &end, 10);
    if (rest)
        *rest = end;
    return end == text || number < 0 || number > INT_MAX ? -1 : (int)number;
}

/* The same of a variable, which may hold a list, such as "4,2". */
static inline int tb_count_in(const char *variable) {
    return tb_leading_count(tb_value_of(variable), NULL);
}

#endif
