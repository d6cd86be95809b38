// Linux has no namespaces for Bluetooth. This library, preloaded on every host, stands in for them.

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

// A Bluetooth socket can be made only in the first network namespace, but then works in any.
int socket(int domain, int type, int protocol) {
  if (domain != AF_BLUETOOTH) return syscall(SYS_socket, domain, type, protocol);
  int own = open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC);
  int first = open("/dev/first-net", O_RDONLY | O_CLOEXEC);
  setns(first, CLONE_NEWNET);
  int result = syscall(SYS_socket, domain, type, protocol), failure = errno;
  setns(own, CLONE_NEWNET);
  close(own);
  close(first);
  errno = failure;
  return result;
}

// From the kernel's management protocol: the reply to Read Controller Information.
enum { reply_size = 289, command_complete = 1, read_information = 4, invalid_index = 0x11 };
enum { event_at = 0, index_at = 2, command_at = 6, status_at = 8 };

// bluetoothd takes every adapter, so that reply is made a failure for all but $ADAPTER.
ssize_t read(int descriptor, void *buffer, size_t size) {
  ssize_t count = syscall(SYS_read, descriptor, buffer, size);
  unsigned char *reply = buffer;
  if (count == reply_size && reply[event_at] == command_complete && reply[command_at] == read_information) {
    const char *adapter = getenv("ADAPTER");
    if (adapter && reply[index_at] != atoi(adapter)) reply[status_at] = invalid_index;
  }
  return count;
}
