#include "procfs.h"

#include "tb_problem.h"

#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>

FILE *tb_open_file(const char *format, ...) {
    char path[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    return fopen(path, "rce");
}

void tb_read_line(FILE *file, char *line, int size) {
    if (!file || !fgets(line, size, file))
        *line = '\0';
    if (file)
        fclose(file);
}

/* After the name come the state, the parent, four more numbers and the flags. */
tb_process tb_read_process(pid_t id) {
    enum { PARENT = 0, FLAGS = 5, FORKED_WITHOUT_EXEC = 0x40 };
    char line[256];
    tb_read_line(tb_open_file("/proc/%d/stat", id), line, sizeof line);
    char *rest = strrchr(line, ')');
    long fields[FLAGS + 1] = {0};
    for (int i = 0; rest && i <= FLAGS; i++)
        fields[i] = strtol(i ? rest : rest + strlen(") R"), &rest, 10);
    return (tb_process){(pid_t)fields[PARENT], fields[FLAGS] & FORKED_WITHOUT_EXEC};
}

int tb_read_variable(pid_t id, const char *name) {
    FILE *file = tb_open_file("/proc/%d/environ", id);
    size_t length = strlen(name);
    char *entry = NULL;
    long value = -1;
    for (size_t size = 0; file && value < 0 && getdelim(&entry, &size, '\0', file) > 0;)
        if (strncmp(entry, name, length) == 0 && entry[length] == '=')
            value = strtol(entry + length + 1, NULL, 10);
    free(entry);
    if (file)
        fclose(file);
    return value < 0 || value > INT_MAX ? -1 : (int)value;
}

/* Version 2 has the quota and its period in one file, and version 1 in two. */
static int64_t cores_of_group(const char *group, bool is_version_2) {
    char line[64];
    char *rest;
    tb_read_line(is_version_2 ? tb_open_file("/sys/fs/cgroup%s/cpu.max", group)
                              : tb_open_file("/sys/fs/cgroup/cpu%s/cpu.cfs_quota_us", group),
                 line, sizeof line);
    int64_t quota = strtol(line, &rest, 10);
    if (!is_version_2)
        tb_read_line(tb_open_file("/sys/fs/cgroup/cpu%s/cpu.cfs_period_us", group), rest = line,
                     sizeof line);
    int64_t period = strtol(rest, NULL, 10);
    return quota > 0 && period > 0 ? tb_ceil_div(quota, period) : INT_MAX;
}

/* A container may show its own group as the root, so the way up ends there in any case. */
static int64_t cores_up_to_root(char *group, bool is_version_2) {
    int64_t cores = cores_of_group(group, is_version_2);
    for (char *slash; (slash = strrchr(group, '/'));) {
        *slash = '\0';
        cores = tb_min(cores, cores_of_group(group, is_version_2));
    }
    return cores;
}

static bool lists_cpu(char *controllers) {
    while (controllers)
        if (strcmp(strsep(&controllers, ","), "cpu") == 0)
            return true;
    return false;
}

/* Each line is number:controllers:group. */
int tb_quota_cores(void) {
    FILE *file = tb_open_file("/proc/self/cgroup");
    int64_t cores = INT_MAX;
    for (char line[900]; file && fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        char *group = strsep(&rest, "\n");
        if (group && (!*controllers || lists_cpu(controllers)))
            cores = tb_min(cores, cores_up_to_root(group, !*controllers));
    }
    if (file)
        fclose(file);
    return (int)cores;
}
