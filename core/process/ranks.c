#include "ranks.h"

#include "environment.h"
#include "procfs.h"
#include "tb_problem.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

/* Flux tells only the size of the whole job. */
static int flux_count(const char *variable) {
    int64_t nodes = tb_count_in("FLUX_JOB_NNODES");
    return nodes > 0 ? (int)tb_ceil_div(tb_count_in(variable), nodes) : -1;
}

/* In "2(x3),1", three nodes have two tasks each, and the fourth has one. */
static int slurm_count(const char *variable) {
    int64_t node = tb_count_in("SLURM_NODEID");
    for (const char *entry = tb_value_of(variable); entry; entry++) {
        const char *mark = entry + strcspn(entry, "x,");
        node -= *mark == 'x' ? tb_leading_count(mark + 1, NULL) : 1;
        if (node < 0 || !strchr(entry, ','))
            return tb_leading_count(entry, NULL);
        entry = strchr(entry, ',');
    }
    return -1;
}

/* A launcher comes before those that it may run under. */
static const struct {
    const char *index, *count;
    int (*read_count)(const char *variable);
} launchers[] = {
    {"LOCAL_RANK", "LOCAL_WORLD_SIZE", tb_count_in},
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE", tb_count_in},
    {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE", tb_count_in},
    {"MPI_LOCALRANKID", "MPI_LOCALNRANKS", tb_count_in},
    {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE", tb_count_in},
    {"FLUX_TASK_LOCAL_ID", "FLUX_JOB_SIZE", flux_count},
    {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE", slurm_count},
};

/* Scripts often copy a launcher's index to LOCAL_RANK, and leave out the count. */
tb_ranks tb_read_ranks(void) {
    tb_ranks ranks = {0, 1, NULL};
    for (size_t i = sizeof launchers / sizeof *launchers; i-- > 0;) {
        int64_t index = tb_count_in(launchers[i].index);
        int64_t count = launchers[i].read_count(launchers[i].count);
        if (index >= 0)
            ranks.index = (int)index;
        if (count > 0) {
            ranks.count = (int)count;
            ranks.variable = launchers[i].index;
        }
    }
    return ranks;
}

/* The nearest ancestor that is no rank. Scripts may stand between. */
static pid_t launcher_of(pid_t id, const char *variable) {
    while (id > 0 && tb_read_variable(id, variable) >= 0)
        id = tb_read_process(id).parent;
    return id;
}

/* A mask does not tell whether it is this rank's or the whole job's, but the other ranks' masks do.
 * Those that have not started yet, or have ended, are taken to be like those that are seen. */
int tb_ranks_sharing(const tb_ranks *ranks, const cpu_set_t *cores) {
    bool is_unbound = CPU_COUNT(cores) >= sysconf(_SC_NPROCESSORS_ONLN);
    DIR *processes = ranks->count == 1 || is_unbound ? NULL : opendir("/proc");
    if (!processes)
        return ranks->count;
    pid_t launcher = launcher_of(getpid(), ranks->variable);
    cpu_set_t seen = {0};
    cpu_set_t elsewhere = {0};
    for (const struct dirent *entry; (entry = readdir(processes));) {
        pid_t id = tb_leading_count(entry->d_name, NULL);
        int index = id > 0 ? tb_read_variable(id, ranks->variable) : -1;
        cpu_set_t shared;
        if (index < 0 || launcher_of(id, ranks->variable) != launcher ||
            sched_getaffinity(id, sizeof shared, &shared) != 0)
            continue;
        CPU_AND(&shared, &shared, cores);
        CPU_SET(index, &seen);
        if (CPU_COUNT(&shared) == 0)
            CPU_SET(index, &elsewhere);
    }
    closedir(processes);
    int64_t here = tb_max(1, CPU_COUNT(&seen) - CPU_COUNT(&elsewhere));
    return (int)tb_max(1, ranks->count * here / tb_max(1, CPU_COUNT(&seen)));
}
