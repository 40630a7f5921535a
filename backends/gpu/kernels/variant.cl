/* The geometry of the kernel called NAME. */
enum {
    KERNEL_ID = PASTE(GPU_, NAME),
    THREADS = PASTE(NAME, _threads),
    ROWS = PASTE(NAME, _rows),
    COLS = PASTE(NAME, _cols),
    /* Caps the registers of a thread, where the compiler takes such a hint. */
    RESIDENT_GROUPS = MMA && (int)KERNEL_ID == (int)GPU_solve_wide ? 3 : 1
};
