/* The lines that triblas writes. Each starts with "triblas: ". */
#ifndef TB_MESSAGE_H
#define TB_MESSAGE_H

/* To stderr. */
__attribute__((format(printf, 1, 2))) void tb_say(const char *format, ...);

/* To the log file at this path, or to stderr if the path is empty or the file cannot be opened. */
__attribute__((format(printf, 2, 3))) void tb_append_to_log(const char *path, const char *format,
                                                            ...);

#endif
