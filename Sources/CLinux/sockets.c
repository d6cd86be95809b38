#define _GNU_SOURCE
#include "sockets.h"

#include <linux/sockios.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>

int clinux_accept(int listener, struct sockaddr *address, socklen_t *length) {
  return accept4(listener, address, length, SOCK_NONBLOCK | SOCK_CLOEXEC);
}

int clinux_unacknowledged_count(int socket) {
  int count = 0;
  ioctl(socket, SIOCOUTQ, &count);
  return count;
}

void clinux_count_packets(int socket, unsigned *received, unsigned *acknowledged) {
  struct tcp_info info = {0};
  socklen_t size = sizeof info;
  getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size);
  *received = info.tcpi_data_segs_in;
  *acknowledged = info.tcpi_delivered;
}

void clinux_set_thread_stack_size(size_t size) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

void clinux_name_this_thread(const char *name) { prctl(PR_SET_NAME, name); }
