/* The families of devices, for the host and the kernels alike. A family is what its devices can
 * do, and the sizes that suit them. */
#ifndef GPU_FAMILIES_H
#define GPU_FAMILIES_H

/* The capabilities, of a device with its driver and compiler. Any one may come without the others.
 */
#define GPU_MMA 1           /* multiplies tiles by FP64 mma.m16n8k4: tile_mma.cl */
#define GPU_ASYNC_COPY 2    /* copies to shared memory, and prefetches, in the background */
#define GPU_CHAIN 4         /* a group that has started keeps running, so others may wait for it */
#define GPU_LARGE_SHARED 8  /* GPU_LARGE_SHARED_BYTES for a launch, and buffers are addresses */
#define GPU_EARLY_LAUNCH 16 /* starts a kernel before the one ahead of it has finished */
#define GPU_UNROLL_WHOLE 32 /* unrolls long loops without spilling, which AMD's compiler cannot */
#define GPU_WARPS 64        /* has warps of GPU_LANES threads, which share values and find maxima */
#define GPU_LANES 32

#define GPU_H100 (GPU_WARPS | GPU_MMA | GPU_ASYNC_COPY | GPU_CHAIN | GPU_UNROLL_WHOLE)

/* Each family's capabilities and tuning. */
// clang-format off
#define GPU_FAMILIES(F) F(portable) F(h100_opencl) F(h100)
#define GPU_FAMILY_portable     0,                                              GPU_PORTABLE_TUNING
#define GPU_FAMILY_h100_opencl  GPU_H100,                                       GPU_H100_TUNING
#define GPU_FAMILY_h100         GPU_H100 | GPU_LARGE_SHARED | GPU_EARLY_LAUNCH, GPU_H100_TUNING

/* A tuning sets each of these, for an element of so many parts (2 if complex) and bytes. This one
 * fits the 32 KiB of local memory that every OpenCL device has, and any group limit from 32 up. */
#define GPU_PORTABLE_TUNING(SET, parts, bytes)                                                     \
    SET(block, 32 / (parts))           /* the order of an inverted diagonal block */               \
    SET(solve_8_threads, 64)                                                                       \
    SET(solve_64_threads, 256)                                                                     \
    SET(widest_read_ahead, 0)          /* the widest solve that loads a pass ahead */              \
    SET(has_plain_loads, 0)            /* a second path, with no tests, for whole pieces of a */   \
    SET(small_update_side, 32)                                                                     \
    SET(large_update_cols, 64 / (parts))                                                           \
    SET(large_update_threads, 256)                                                                 \
    SET(most_stages, 2)                /* in an update's ring of slabs */                          \
    SET(columns_added_at_once, 1)      /* by a thread, at the end of an update */                  \
    SET(rank2_cols, 8 / (parts))       /* for each thread */                                       \
    SET(swapped_at_once, (bytes) <= 8 ? 8 : 4) /* elements, by each thread */                      \
    SET(caps_registers, 0)             /* so that the catalogue's resident groups do fit */        \
    SET(multiply_leaf, 128)            /* the largest orders taken whole, from 128 */              \
    SET(inversion_leaf, 128)                                                                       \
    SET(chained_leaf, 0)               /* these three are halved for complex types */              \
    SET(swept_leaf, 0)                                                                             \
    SET(always_swept, 0)               /* the order up to which even a few columns are swept */    \
    SET(thinnest_panel, 0)             /* of a solve's rows; 0 splits in halves */

/* NVIDIA's OpenCL gives a group just under 48 KiB of shared memory, which bounds the block. */
#define GPU_H100_TUNING(SET, parts, bytes)                                                         \
    SET(block, (bytes) <= 8 ? 64 : 32)                                                             \
    SET(solve_8_threads, (bytes) <= 8 ? 128 : 64) /* a warp for each 16 rows of the block */       \
    SET(solve_64_threads, 128)                                                                     \
    SET(widest_read_ahead, 16)         /* these have registers to spare, and latency to hide */    \
    SET(has_plain_loads, 1)                                                                        \
    SET(small_update_side, 64 / (parts))                                                           \
    SET(large_update_cols, 64)                                                                     \
    SET(large_update_threads, 128)                                                                 \
    SET(most_stages, 5)                                                                            \
    SET(columns_added_at_once, 2)                                                                  \
    SET(rank2_cols, (bytes) == 8 ? 4 : 8 / (parts))                                                \
    SET(swapped_at_once, (bytes) <= 8 ? 16 : 8)                                                    \
    SET(caps_registers, 1)                                                                         \
    SET(multiply_leaf, 256)                                                                        \
    SET(inversion_leaf, 2048)                                                                      \
    SET(chained_leaf, 512)                                                                         \
    SET(swept_leaf, 256)                                                                           \
    SET(always_swept, 128)                                                                         \
    SET(thinnest_panel, 256)
// clang-format on

#define GPU_CAPABILITIES_OF(family) GPU_PICK(GPU_FIRST, family)
#define GPU_TUNING_OF(family) GPU_PICK(GPU_SECOND, family)
#define GPU_PICK(which, family) GPU_APPLY(which, GPU_FAMILY_##family)
#define GPU_APPLY(which, row) which(row)
#define GPU_FIRST(capabilities, tuning) (capabilities)
#define GPU_SECOND(capabilities, tuning) tuning

#endif
