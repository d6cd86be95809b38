// File calls that Swift cannot import: variadic ones, and those behind _GNU_SOURCE.
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/xattr.h>

int clinux_openat(int folder, const char *path, int flags, mode_t mode);
int clinux_rename_without_replacing(int from_folder, const char *from, int to_folder, const char *to);
int clinux_exchange(int folder, const char *name, int other_folder, const char *other_name);
/// Takes a read lease and gives it up. It fails with EAGAIN while anyone has the file open or mapped for writing.
int clinux_try_read_lease(int descriptor);
/// Has every dirty page written out, after which a write to a mapping of it moves the file's times again.
int clinux_write_back(int descriptor);
int clinux_syncfs(int descriptor);
int clinux_start_writeback(int descriptor, int64_t offset, int64_t length);
int64_t clinux_seek_data(int descriptor, int64_t offset);
int64_t clinux_seek_hole(int descriptor, int64_t offset);
/// The file system's magic number, or -1.
int64_t clinux_file_system_type(int descriptor);
/// The number of the mount, or 0 where the kernel does not tell.
uint64_t clinux_mount_id(int descriptor);
/// Whether the folder has the attribute by which Linux's own file systems ignore letter case.
bool clinux_folds_case(int descriptor);
ssize_t clinux_default_acl(int descriptor, void *value, size_t capacity);
/// Opens a folder for use in `*at` calls alone, which needs no permission to read it.
int clinux_open_unlisted(int folder, const char *path, int flags);
