// libcurl's header, and typed calls of its variadic functions, which Swift cannot make.
#pragma once
// The replacement of CURLOPT_PROTOCOLS is newer than some systems' libcurl.
#define CURL_DISABLE_DEPRECATION
#include <curl/curl.h>

/// Calls `curl_easy_setopt` or `curl_multi_setopt`, given as `function`.
static inline int ccurl_set_number(const void *function, void *handle, unsigned option, long value) {
  return ((int (*)(void *, unsigned, ...))function)(handle, option, value);
}

static inline int ccurl_set_size(const void *function, void *handle, unsigned option, int64_t value) {
  return ((int (*)(void *, unsigned, ...))function)(handle, option, (curl_off_t)value);
}

/// Also calls `curl_easy_getinfo`, which has the same shape.
static inline int ccurl_set_pointer(const void *function, void *handle, unsigned option, const void *value) {
  return ((int (*)(void *, unsigned, ...))function)(handle, option, value);
}

/// CURLOPT_QUICK_EXIT, which headers before 7.87 lack.
static const unsigned CCURL_ABANDON_LOOKUPS = 322;
