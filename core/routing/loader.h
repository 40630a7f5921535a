/* Opens backend modules, each on first need, and remembers which have failed. */
#ifndef TB_LOADER_H
#define TB_LOADER_H

#include "process/settings.h"

/* The backend's module, or NULL with the cause in report. Safe to call from any thread. */
const tb_module *tb_load(tb_backend backend, tb_report *report);

/* The device for host data, of a backend that tb_load has returned. */
const tb_device *tb_device_of(tb_backend backend);

/* Takes note of a backend's failure on host data, with one line on stderr. After a lack of memory
 * it gets no host data for a while, and after any other fault never again. Both are fatal under
 * TRIBLAS_STRICT. TRIBLAS_UNSUPPORTED concerns one call only, and is ignored. */
void tb_note_failure(tb_backend backend, const tb_report *report);

/* The module that is to get host data, or NULL with a short reason for the log. */
const tb_module *tb_load_for_host_data(tb_backend backend, const char **reason);

#endif
