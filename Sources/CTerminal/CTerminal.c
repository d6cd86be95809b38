#include "CTerminal.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// Each descriptor is set last, so a handler that finds one also finds the data that goes with it.
static atomic_int mode_descriptor = -1;
static struct termios original_mode;
static atomic_int farewell_descriptor = -1;
static char farewell[32];

static atomic_int wake_descriptor = -1;
static atomic_bool has_resumed;

static void handle(int number, void (*handler)(int)) {
  struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART | SA_NODEFER};
  sigaction(number, &action, NULL);
}

static void handle_if_default(int number, void (*handler)(int)) {
  struct sigaction current;
  if (sigaction(number, NULL, &current) == 0 && current.sa_handler == SIG_DFL) handle(number, handler);
}

static void report_change(int number) {
  int saved = errno;
  if (number != SIGWINCH) has_resumed = true;
  eventfd_write(wake_descriptor, 1);
  errno = saved;
}

static void restore_and_obey(int number) {
  int saved = errno;
  int descriptor = atomic_exchange(&mode_descriptor, -1);
  if (descriptor >= 0) tcsetattr(descriptor, TCSANOW, &original_mode);
  descriptor = atomic_exchange(&farewell_descriptor, -1);
  if (descriptor >= 0) (void)!write(descriptor, farewell, strlen(farewell));

  handle(number, SIG_DFL);
  raise(number);

  // Only a stop returns.
  handle(number, restore_and_obey);
  report_change(number);
  errno = saved;
}

void cterminal_handle_signals(int wake) {
  static const int interruptions[] = {SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGPIPE, SIGALRM, SIGTERM, SIGTSTP};
  wake_descriptor = wake;
  for (size_t index = 0; index < sizeof interruptions / sizeof *interruptions; index++) {
    handle_if_default(interruptions[index], restore_and_obey);
  }
  handle_if_default(SIGWINCH, report_change);
  handle_if_default(SIGCONT, report_change);
}

void cterminal_set_original_mode(int descriptor, struct termios mode) {
  if (descriptor >= 0) original_mode = mode;
  mode_descriptor = descriptor;
}

void cterminal_set_farewell(int descriptor, const char *text) {
  if (descriptor >= 0 && farewell_descriptor < 0) snprintf(farewell, sizeof farewell, "%s", text);
  farewell_descriptor = descriptor;
}

bool cterminal_take_resumption(void) { return atomic_exchange(&has_resumed, false); }
