/* bad_pivot counts from 1 in this part of a factorisation, and is 0 if there is none. The part at
 * the matrix's corner sets info, and a later one changes it only from 0. */
INLINE void set_info(GLOBAL long *word, int bad_pivot, long origin) {
    if (origin == 0)
        *word = bad_pivot;
    else if (bad_pivot && *word == 0)
        *word = origin + bad_pivot;
}
