/* Opens backend modules, each on first need, and remembers which are lost. */
#ifndef TB_LOADER_H
#define TB_LOADER_H

#include "settings.h"

/* The backend's module, or NULL with the cause in report. Safe to call from any thread. Every
 * failure lasts but TRIBLAS_UNSUPPORTED, which a GPU backend gives to a call inside dlopen. */
const tb_module *tb_load(tb_backend backend, tb_report *report);

/* The device for host data, of a backend that tb_load has returned. */
const tb_device *tb_device_of(tb_backend backend);

/* Stops sending host data to a backend, with one line on stderr. Fatal under TRIBLAS_STRICT. */
void tb_give_up(tb_backend backend, const char *cause);
bool tb_is_given_up(tb_backend backend);

/* The module of a backend that has not been given up, or NULL. Gives up on a failure that lasts. */
const tb_module *tb_load_or_give_up(tb_backend backend);

#endif
