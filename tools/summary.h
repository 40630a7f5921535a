/* The table of `triblas run --summary`. */
#ifndef TOOLS_SUMMARY_H
#define TOOLS_SUMMARY_H

#include "process/tally.h"

/* Has all the processes that start from now on count their calls in one tally. NULL on failure. */
const tb_tally *start_summary(void);
void print_summary(const tb_tally *tally, double run_seconds);

#endif
