/* What the kernel's files say of this process and of others. */
#ifndef TB_PROCFS_H
#define TB_PROCFS_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

/* Opens a file for reading, or gives NULL. Its use is no cancellation point. */
__attribute__((format(printf, 1, 2))) FILE *tb_open_file(const char *format, ...);

/* Reads a file's first line, and closes it. The line is empty if file is NULL. */
void tb_read_line(FILE *file, char *line, int size);

typedef struct {
    pid_t parent;   /* 0 if it cannot be told */
    bool is_forked; /* and has not run another program since */
} tb_process;

tb_process tb_read_process(pid_t id);

/* The whole number in a variable of a process's first environment, or −1. */
int tb_read_variable(pid_t id, const char *name);

/* The tightest CPU quota of this process's control groups and their parents, in cores. */
int tb_quota_cores(void);

#endif
