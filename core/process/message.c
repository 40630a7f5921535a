#include "message.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

/* One write for each line, so that the lines of threads and processes do not mix. A file is opened
 * each time, since the program may close any descriptor that we keep. */
static void write_line(const char *path, const char *format, va_list arguments) {
    static atomic_bool has_failed;
    char line[512];
    vsnprintf(line, sizeof line, format, arguments);
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    int file = *path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (*path && file < 0 && !atomic_exchange(&has_failed, true))
        tb_say("ignoring TRIBLAS_LOG_FILE: %m");
    dprintf(file < 0 ? STDERR_FILENO : file, "triblas: %s\n", line);
    if (file >= 0)
        close(file);
    pthread_setcancelstate(cancel_state, NULL);
}

void tb_say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line("", format, arguments);
    va_end(arguments);
}

void tb_append_to_log(const char *path, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line(path, format, arguments);
    va_end(arguments);
}
