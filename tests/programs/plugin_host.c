/* Has no BLAS, and runs plug-ins that do. usage: plugin_host {keep|close} PLUGIN[:FUNCTION]... */
#include "problem.h"

#include <dlfcn.h>
#include <string.h>

int main(int argc, char **argv) {
    for (int i = 2; i < argc; i++) {
        void *plugin = dlopen(strsep(&argv[i], ":"), RTLD_NOW | RTLD_LOCAL);
        void (*run)(void) =
            plugin ? (void (*)(void))dlsym(plugin, argv[i] ? argv[i] : "run") : NULL;
        REQUIRE(run);
        run();
        if (strcmp(argv[1], "close") == 0)
            dlclose(plugin);
    }
    return puts("right") < 0;
}
