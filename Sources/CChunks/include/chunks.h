// The libraries that hash and compress chunks, and the parts of them that Swift cannot import.
#pragma once
#include <xxhash.h>
#include <zlib.h>
#include <zstd.h>

// XXH3-128 with the widest vector instructions that both the library and the CPU have.
XXH128_hash_t cchunks_hash(const void *bytes, size_t count, const void *secret, size_t secret_size);
void cchunks_hash_update(XXH3_state_t *state, const void *bytes, size_t count);

// Raw deflate streams, with no zlib header.
int cchunks_start_deflate(z_stream *stream, int level);
int cchunks_start_inflate(z_stream *stream);
