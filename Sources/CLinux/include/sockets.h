// Socket, signal and thread calls that Swift cannot import.
#pragma once
#include <malloc.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/timerfd.h>

/// Accepts a connection as a non-blocking, close-on-exec socket.
int clinux_accept(int listener, struct sockaddr *address, socklen_t *length);
/// The bytes that a TCP socket has taken and its peer has not acknowledged.
int clinux_unacknowledged_count(int socket);
/// Counts the data packets that a TCP socket has received and that its peer has acknowledged, in order or not.
void clinux_count_packets(int socket, unsigned *received, unsigned *acknowledged);
/// Sets the stack size of the threads that any code in the process starts from now on.
void clinux_set_thread_stack_size(size_t size);
void clinux_name_this_thread(const char *name);
