// File calls that Swift cannot import: variadic ones, and those behind _GNU_SOURCE.
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/xattr.h>

int clinux_openat(int folder, const char *path, int flags, mode_t mode);
int clinux_rename_without_replacing(int from_folder, const char *from, int to_folder, const char *to);
int clinux_syncfs(int descriptor);
int clinux_start_writeback(int descriptor, int64_t offset, int64_t length);
int64_t clinux_seek_data(int descriptor, int64_t offset);
int64_t clinux_seek_hole(int descriptor, int64_t offset);
/// The file system's magic number, or -1.
int64_t clinux_file_system_type(int descriptor);
