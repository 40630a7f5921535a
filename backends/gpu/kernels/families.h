/* The families of devices, for the host and the kernels alike. A family is what its devices can
 * do, and the sizes that suit them. */
#ifndef GPU_FAMILIES_H
#define GPU_FAMILIES_H

/* The capabilities, of a device with its driver and compiler. */
#define GPU_MMA 1           /* multiplies tiles by FP64 mma.m8n8k4: tile_mma.cl */
#define GPU_ASYNC_COPY 2    /* copies to shared memory, and prefetches, in the background */
#define GPU_CHAIN 4         /* a group that has started keeps running, so others may wait for it */
#define GPU_LARGE_SHARED 8  /* GPU_LARGE_SHARED_BYTES for a launch, and buffers are addresses */
#define GPU_EARLY_LAUNCH 16 /* starts a kernel before the one ahead of it has finished */
#define GPU_UNROLL_WHOLE 32 /* unrolls long loops without spilling, which AMD's compiler cannot */
#define GPU_WARPS 64        /* has warps of GPU_LANES threads, which share values and find maxima */
#define GPU_TALL_MMA 128    /* has mma.m16n8k4 too, which is twice as fast */
#define GPU_MFMA 256        /* multiplies tiles by AMD's FP64 matrix instruction */
/* Has registers for the largest tiles of the factorisations, and for a group to take several. */
#define GPU_LARGE_CHAINS 512
#define GPU_LANES 32

#define GPU_SM70 (GPU_CHAIN | GPU_LARGE_CHAINS | GPU_UNROLL_WHOLE)
#define GPU_SM80 (GPU_SM70 | GPU_WARPS | GPU_ASYNC_COPY)
#define GPU_SM90 (GPU_SM80 | GPU_MMA | GPU_TALL_MMA)

/* Each family's capabilities, and its column of the tunings. */
// clang-format off
#define GPU_FAMILIES(F)                                                                            \
    F(fma_plain) F(fma_amd) F(fma_nvidia) F(mfma) F(sm80_fma) F(sm80) F(sm90_opencl) F(sm90)
#define GPU_FAMILY_fma_plain    0,                                              GPU_PLAIN
#define GPU_FAMILY_fma_amd      GPU_CHAIN,                                      GPU_AMD
#define GPU_FAMILY_fma_nvidia   GPU_SM70,                                       GPU_CHAINED
#define GPU_FAMILY_mfma         GPU_CHAIN | GPU_MFMA,                           GPU_AMD
#define GPU_FAMILY_sm80_fma     GPU_SM80,                                       GPU_CHAINED
#define GPU_FAMILY_sm80         GPU_SM80 | GPU_MMA,                             GPU_TENSOR
#define GPU_FAMILY_sm90_opencl  GPU_SM90,                                       GPU_TENSOR
#define GPU_FAMILY_sm90         GPU_SM90 | GPU_LARGE_SHARED | GPU_EARLY_LAUNCH, GPU_TENSOR

#define GPU_PLAIN(plain, amd, chained, tensor) (plain)
#define GPU_AMD(plain, amd, chained, tensor) (amd)
#define GPU_CHAINED(plain, amd, chained, tensor) (chained)
#define GPU_TENSOR(plain, amd, chained, tensor) (tensor)

/* For an element of so many parts (2 if complex) and bytes. The plain column fits the 32 KiB of
 * local memory that every OpenCL device has, and any group limit from 32 up. The others fit the
 * 48 KiB, less a little, of NVIDIA's OpenCL. AMD's is chosen to spill no registers, not by timing. */
#define GPU_TUNINGS(SET, OF, parts, bytes)                                                         \
    SET(shared_bytes, OF(32000, 48000, 48000, 48000))                                              \
    /* The order of an inverted diagonal block. */                                                 \
    SET(block, OF(32, 64, 64, 64) / ((bytes) <= 8 ? 1 : 2))                                        \
    /* With mma, a warp for each 16 rows of the block. */                                          \
    SET(solve_8_threads, OF(64, 256, 256, (bytes) <= 8 ? 128 : 64))                                \
    SET(wider_solve_threads, OF(128, 256, 128, 128))                                               \
    /* The widest solve that loads a pass ahead. Those have registers to spare. */                 \
    SET(widest_read_ahead, OF(0, 0, 16, 16))                                                       \
    /* A second path, with no tests, for loads that are clear of any edge. */                      \
    SET(has_plain_loads, OF(0, 0, 1, 1))                                                           \
    SET(small_update_side, OF(32, 64 / (parts), 64 / (parts), 64 / (parts)))                       \
    SET(large_update_cols, (bytes) == 4 ? OF(128, 128, 128, 64) : OF(64 / (parts), 64, 64, 64))    \
    SET(large_update_threads, OF(256, 256, 128, 128))                                              \
    /* By a thread, at the end of an update. */                                                    \
    SET(columns_added_at_once, OF(1, 2, 2, 2))                                                     \
    /* These two are for each thread. */                                                           \
    SET(rank2_cols, OF(8 / (parts), 8 / (parts), 8 / (parts), (bytes) == 8 ? 4 : 8 / (parts)))     \
    SET(swapped_at_once, OF(8, 8, 16, 16) / ((bytes) <= 8 ? 1 : 2))                                \
    /* The largest orders taken whole, from 128. The last three are halved for complex types. */   \
    SET(multiply_leaf, OF(128, 256, 256, 256))                                                     \
    SET(inversion_leaf, OF(128, 2048, 2048, 2048))                                                 \
    SET(chained_leaf, OF(0, 512, 512, 512))                                                        \
    SET(swept_leaf, OF(0, 0, 0, 256))                                                              \
    /* The order up to which even a few columns are swept. */                                      \
    SET(always_swept, OF(0, 0, 0, 128))                                                            \
    /* Of a solve's rows. 0 splits in halves. */                                                   \
    SET(thinnest_panel, OF(0, 256, 256, 256))
// clang-format on

#define GPU_CAPABILITIES_OF(family) GPU_PICK(GPU_FIRST, family)
#define GPU_COLUMN_OF(family) GPU_PICK(GPU_SECOND, family)
#define GPU_PICK(which, family) GPU_APPLY(which, GPU_FAMILY_##family)
#define GPU_APPLY(which, row) which(row)
#define GPU_FIRST(capabilities, column) (capabilities)
#define GPU_SECOND(capabilities, column) column

#endif
