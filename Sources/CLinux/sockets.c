#define _GNU_SOURCE
#include "sockets.h"

#include <sys/prctl.h>

int clinux_accept(int listener, struct sockaddr *address, socklen_t *length) {
  return accept4(listener, address, length, SOCK_NONBLOCK | SOCK_CLOEXEC);
}

void clinux_name_this_thread(const char *name) { prctl(PR_SET_NAME, name); }
