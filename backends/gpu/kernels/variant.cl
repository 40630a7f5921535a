/* The geometry of the kernel called NAME. */
enum {
    KERNEL_ID = PASTE(GPU_, NAME),
    THREADS = PASTE(NAME, _threads),
    ROWS = PASTE(NAME, _rows),
    COLS = PASTE(NAME, _cols),
    RESIDENT_GROUPS = MMA ? PASTE(NAME, _resident) : 1
};

#define IS_KERNEL(name) ((int)KERNEL_ID == (int)GPU_##name)
