/* Reads the values in an environ-style list. */
#ifndef TB_ENVIRONMENT_H
#define TB_ENVIRONMENT_H

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static inline const char *tb_skip_blanks(const char *text) {
    return text + strspn(text, " \t\r\n");
}

/* NULL if the variable is not set, or is blank. */
static inline const char *tb_value_of(char *const *environment, const char *variable) {
    size_t length = strlen(variable);
    for (; *environment; environment++)
        if (strncmp(*environment, variable, length) == 0 && (*environment)[length] == '=')
            return *tb_skip_blanks(*environment + length + 1) ? *environment + length + 1 : NULL;
    return NULL;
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

#endif
