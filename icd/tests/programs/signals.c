// The program's signals stay its own, though the driver catches the compiler's crashes.
#include "check.h"
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

static volatile char *page;
static atomic_long faults;
static atomic_bool is_done;

// A signal handler that unprotects the page and resumes, as a garbage collector's would.
static void on_fault(int signal, siginfo_t *info, void *context) {
  if (info->si_addr != page)
    _exit(3);
  faults++;
  mprotect((void *)page, 1, PROT_READ | PROT_WRITE);
}

static void *keep_faulting(void *unused) {
  long writes = 0;
  for (; !is_done || writes == 0; writes++, usleep(50)) {
    OK(mprotect((void *)page, 1, PROT_NONE));
    *page = 1;
  }
  EQUAL(faults, writes);
  return NULL;
}

int main(void) {
  page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
  OK(sigaction(SIGSEGV, &action, NULL));
  start_on("clforge");
  pthread_t other;
  OK(pthread_create(&other, NULL, keep_faulting, NULL));
  for (int i = 0; i < 10; i++)
    EQUAL(result_of(kernel_of("kernel void k(global int *a) { *a = 6; }", "")), 6);
  is_done = 1;
  OK(pthread_join(other, NULL));
  OK(sigaction(SIGSEGV, NULL, &action));
  HOLDS(action.sa_sigaction == on_fault);
  HOLDS(signal(SIGABRT, SIG_DFL) == SIG_DFL);

  // The driver's threads were there before the signal was blocked. On one, it would end the
  // program.
  sigset_t set;
  int taken;
  sigemptyset(&set);
  sigaddset(&set, SIGTERM);
  OK(pthread_sigmask(SIG_BLOCK, &set, NULL));
  OK(kill(getpid(), SIGTERM));
  OK(clFinish(queue));
  OK(sigwait(&set, &taken));
  EQUAL(taken, SIGTERM);
}
