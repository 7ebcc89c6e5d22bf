// Builds and runs a kernel as a daemon would: its children are `ignored` or `reaped`, its working
// folder is gone, and its standard input and output are closed.
#include "check.h"
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void reap(int signal) {
  while (waitpid(-1, NULL, WNOHANG) > 0)
    continue;
}

int main(int count, char **arguments) {
  signal(SIGCHLD, strcmp(arguments[1], "ignored") == 0 ? SIG_IGN : reap);
  HOLDS(mkdir("gone", 0700) == 0 && chdir("gone") == 0 && rmdir("../gone") == 0);
  HOLDS(close(STDIN_FILENO) == 0 && close(STDOUT_FILENO) == 0);
  start_on("clforge");
  cl_program header = source("#define BITS 0xf0f");
  cl_program part = source("#include \"bits.h\"\nkernel void k(global int *a) {"
                           "  *a = popcount(BITS + (int)get_global_id(0)); }");
  OK(clCompileProgram(part, 0, NULL, NULL, 1, &header, (const char *[]){"bits.h"}, NULL, NULL));
  cl_program whole = MADE(clLinkProgram, context, 0, NULL, NULL, 1, &part, NULL, NULL);
  EQUAL(result_of(MADE(clCreateKernel, whole, "k")), 8);
}
