/* The guard's rule, in the C that the host and the GPU kernels share. For a diagonal block T,
 * q = ‖ |T|·|T⁻¹| ‖∞ bounds how much worse multiplying by the inverse is than substituting. */
#ifndef TB_GUARD_H
#define TB_GUARD_H

enum { TB_TRUST, TB_REFINE, TB_SUBSTITUTE };

#define TB_EPSILON(is_double) ((is_double) ? 0x1p-53F : 0x1p-24F)

/* Up to ε^−½ one step of refinement repairs the loss. A NaN fails both tests. */
#define TB_VERDICT(q, is_double)                                                                   \
    ((q) <= 32 ? TB_TRUST : (q) <= ((is_double) ? 9.4e7F : 4096) ? TB_REFINE : TB_SUBSTITUTE)

/* A caller's inverse X, with residual ‖T·X − I‖∞, is used only if it is as good as ours would be.
 * One that would be applied without refinement must be good to a few roundings. */
#define TB_ACCEPTS(residual, q, is_double)                                                         \
    ((q) < INFINITY && (residual) <= TB_EPSILON(is_double) * ((q) <= 32 ? 16 : 2 * (q)))

#endif
