// strptime, which Swift cannot import from behind _GNU_SOURCE.
#pragma once
#include <time.h>

/// The count of bytes that `format` took from the start of `text`, or -1.
long clinux_parse_time(const char *text, const char *format, struct tm *parts);
