// The kernel's messages about interfaces and addresses, which Glibc's module leaves out.
#pragma once
#include <linux/rtnetlink.h>
