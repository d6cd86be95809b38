#define _GNU_SOURCE
#include "times.h"

long clinux_parse_time(const char *text, const char *format, struct tm *parts) {
  const char *end = strptime(text, format, parts);
  return end ? end - text : -1;
}
