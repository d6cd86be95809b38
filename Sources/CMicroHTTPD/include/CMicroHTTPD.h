#pragma once
#include <microhttpd.h>

// Swift cannot call variadic functions. The library is loaded on first use and never linked, so each
// wrapper takes the address of the function that it calls.

struct MHD_Daemon *cmhd_start_daemon(const void *function, unsigned int flags,
                                     MHD_AccessHandlerCallback handler, void *context,
                                     const struct MHD_OptionItem *options);

const union MHD_ConnectionInfo *cmhd_get_connection_info(const void *function,
                                                         struct MHD_Connection *connection,
                                                         enum MHD_ConnectionInfoType type);

void cmhd_set_connection_timeout(const void *function, struct MHD_Connection *connection,
                                 unsigned int seconds);
