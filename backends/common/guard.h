/* The guard's rule, in the C that the host and the GPU kernels share: how a diagonal block T, with
 * the computed inverse X, may be applied. It goes by the block's growth,
 *
 *     q = the largest sum of a row or a column of |T|·|X| or of |X|·|T|,
 *
 * or TB_LEAST_GROWTH if that is larger. The first product bounds what the inverse adds to the
 * residual. The second bounds what it adds to the error, and no scaling of T's rows changes it.
 * Neither need be formed: the row sums of |T|·|X| are |T| times the row sums of |X|. */
#ifndef TB_GUARD_H
#define TB_GUARD_H

/* Multiply by X; multiply and refine once; or leave X alone. */
enum { TB_TRUST, TB_REFINE, TB_SUBSTITUTE };

/* One step of refinement repairs a growth of up to ε^−½. The cube of TB_TINY is still normal. */
#if REAL_BYTES == 8
#define TB_EPSILON 0x1p-53F
#define TB_REPAIRED_GROWTH 9.4e7F
#define TB_TINY 0x1p-340
#else
#define TB_EPSILON 0x1p-24F
#define TB_REPAIRED_GROWTH 4096
#define TB_TINY 0x1p-42F
#endif
#define TB_TRUSTED_GROWTH 16

/* A NaN fails both tests. */
#define TB_VERDICT(q)                                                                              \
    ((q) <= TB_TRUSTED_GROWTH ? TB_TRUST : (q) <= TB_REPAIRED_GROWTH ? TB_REFINE : TB_SUBSTITUTE)

/* For the magnitudes of T and X in one place, what no norm shows. Products of tiny elements
 * underflow. And where X fills in a zero of T, a row takes on the rounding errors of unknowns that
 * its equation lacks, and that may be far larger than its own. */
#define TB_IS_FRAGILE(t, x) ((((t) < TB_TINY) | ((x) < TB_TINY)) & ((t) + (x) > 0))

/* Refinement repairs both, unless a diagonal element is so far from 1 that it underflows too. */
#define TB_LEAST_GROWTH(has_fragile_element, diagonal)                                             \
    (!((diagonal) > TB_TINY && (diagonal) < 1 / TB_TINY) ? INFINITY                                \
     : (has_fragile_element)                             ? 2.0F * TB_TRUSTED_GROWTH                \
                                                         : 0.0F)

/* The error of a caller's X is the most roundings, of the same element of |T|·|X|, in any element
 * of T·X − I. It multiplies the growth, and X is used only if the verdict can bear that. */
#define TB_ROUNDINGS(residual, bound) ((residual) == 0 ? 0 : (residual) / (bound) / TB_EPSILON)
#define TB_ACCEPTS(roundings, q)                                                                   \
    ((roundings) <= 16 && TB_VERDICT(q) != TB_SUBSTITUTE &&                                        \
     TB_VERDICT((q) * (roundings)) <= TB_VERDICT(q))

#endif
