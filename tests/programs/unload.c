/* Loads triblas, uses it and closes it, again and again. usage: unload LIBRARY */
#include "problem.h"

#include <dlfcn.h>
#include <unistd.h>

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    for (int i = 0; i < 3; i++) {
        void *library = dlopen(argv[1], RTLD_NOW);
        REQUIRE(library && chdir("/") == 0);
        solve_with((__typeof__(dtrsm_) *)dlsym(library, "dtrsm_"), 300, 300);
        REQUIRE(dlclose(library) == 0);
        usleep(5000);
    }
    return puts("right") < 0;
}
