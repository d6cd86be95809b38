// The kernel's messages about interfaces and addresses, which Glibc's module leaves out.
#pragma once
#include <sys/socket.h>

#include <linux/rtnetlink.h>
