/* The subcommands of `triblas`. Each takes its arguments from argv[1] on, and returns an exit
 * status. */
#ifndef TOOLS_COMMANDS_H
#define TOOLS_COMMANDS_H

int run_program(int argc, char **argv, const char *library);
int show_info(int argc, char **argv, const char *library);
int check_backends(int argc, char **argv, const char *library);

#endif
