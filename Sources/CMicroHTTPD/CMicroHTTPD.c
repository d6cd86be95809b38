#include "CMicroHTTPD.h"

struct MHD_Daemon *cmhd_start_daemon(const void *function, unsigned int flags,
                                     MHD_AccessHandlerCallback handler, void *context,
                                     const struct MHD_OptionItem *options) {
  __typeof__(MHD_start_daemon) *start = function;
  return start(flags, 0, NULL, NULL, handler, context, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
}

const union MHD_ConnectionInfo *cmhd_get_connection_info(const void *function,
                                                         struct MHD_Connection *connection,
                                                         enum MHD_ConnectionInfoType type) {
  __typeof__(MHD_get_connection_info) *get = function;
  return get(connection, type);
}

void cmhd_set_connection_timeout(const void *function, struct MHD_Connection *connection,
                                 unsigned int seconds) {
  __typeof__(MHD_set_connection_option) *set = function;
  set(connection, MHD_CONNECTION_OPTION_TIMEOUT, seconds);
}
