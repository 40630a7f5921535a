/* Division by a diagonal element, exact whenever the quotient is a small integer. Multiplying by a
 * rounded reciprocal would make 49 / 49 less than 1, and true division takes as long as 10 to 30
 * products. So where there is FMA, each of these files has a way in between. They both provide:
 *
 *   set_divisor, set_divisor_to_invert   prepare a divisor for a solve, or for an inversion
 *   set_panel_divisor                    set_divisor, with a closer look, for many rows
 *   divide_row                           divides a row of a panel by a prepared divisor
 *   divisor_for_elements, divided        the same for a few single elements
 *   quotient                             divides one element by the divisor at an address */
#ifndef CPU_DIVISOR_H
#define CPU_DIVISOR_H

#if PARTS == 1
#include "divisor_real.h"
#else
#include "divisor_complex.h"
#endif

#endif
