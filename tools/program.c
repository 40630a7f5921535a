#include "program.h"

#include "process/message.h"
#include "tb_clock.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int become(char **command) {
    execvp(command[0], command);
    int error = errno;
    tb_say("cannot run %s: %s", command[0], strerror(error));
    return error == ENOENT ? NOT_FOUND : CANNOT_RUN;
}

/* What the caller had set, and each child gets back. */
static sigset_t callers_mask;
static sighandler_t callers_child_handler;

static const sigset_t *block_signals(void) {
    static sigset_t blocked;
    if (!sigismember(&blocked, SIGCHLD)) {
        sigfillset(&blocked);
        sigdelset(&blocked, SIGTSTP);
        sigprocmask(SIG_BLOCK, &blocked, &callers_mask);
        callers_child_handler = signal(SIGCHLD, SIG_DFL);
    }
    return &blocked;
}

/* The terminal's signals reach the child without our help. */
static void pass_signals_until_exit(pid_t child, const sigset_t *signals, ending *e) {
    for (;;) {
        siginfo_t info;
        int number = sigwaitinfo(signals, &info);
        if (number == SIGCHLD && waitpid(child, &e->wait_status, WNOHANG) == child)
            return;
        if (number > 0 && number != SIGCHLD && info.si_code <= 0)
            kill(child, number);
        e->was_told_to_stop |= number == SIGINT || number == SIGTERM;
    }
}

ending supervise(char **command, void (*prepare)(void)) {
    ending e = {.wait_status = W_EXITCODE(OWN_FAILURE, 0)};
    const sigset_t *signals = block_signals();
    double start = tb_seconds();
    pid_t child = fork();
    if (child < 0) {
        tb_say("cannot start the program: %m");
        return e;
    }
    if (child == 0) {
        signal(SIGCHLD, callers_child_handler);
        sigprocmask(SIG_SETMASK, &callers_mask, NULL);
        if (prepare)
            prepare();
        _exit(become(command));
    }
    pass_signals_until_exit(child, signals, &e);
    e.seconds = tb_seconds() - start;
    e.has_started =
        e.wait_status != W_EXITCODE(CANNOT_RUN, 0) && e.wait_status != W_EXITCODE(NOT_FOUND, 0);
    return e;
}

int end_like(const ending *e) {
    if (WIFEXITED(e->wait_status))
        return WEXITSTATUS(e->wait_status);
    int number = WTERMSIG(e->wait_status);
    /* The core dump that matters is the program's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return 128 + number;
}
