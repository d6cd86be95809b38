// Socket, signal and thread calls that Swift cannot import.
#pragma once
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/timerfd.h>

/// Accepts a connection as a non-blocking, close-on-exec socket.
int clinux_accept(int listener, struct sockaddr *address, socklen_t *length);
void clinux_name_this_thread(const char *name);
