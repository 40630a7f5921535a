/* The geometry of the kernel called NAME. */
enum {
    THREADS = PASTE(NAME, _threads),
    ROWS = PASTE(NAME, _rows),
    COLS = PASTE(NAME, _cols),
    RESIDENT_GROUPS = PASTE(NAME, _resident)
};
