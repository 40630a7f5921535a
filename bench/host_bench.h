/* The benchmark on host memory: `triblas bench`. */
#ifndef BENCH_HOST_H
#define BENCH_HOST_H

/* library is the path of libtriblas.so. Returns an exit status. */
int run_host_bench(int argc, char **argv, const char *library);

#endif
