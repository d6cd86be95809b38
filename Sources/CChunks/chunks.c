#include "chunks.h"

// Only x86 builds of libxxhash have these; its plain functions stop at SSE2.
extern __typeof__(XXH3_128bits_withSecret) XXH3_128bits_withSecret_dispatch __attribute__((weak));
extern __typeof__(XXH3_128bits_update) XXH3_128bits_update_dispatch __attribute__((weak));

XXH128_hash_t cchunks_hash(const void *bytes, size_t count, const void *secret, size_t secret_size) {
  return XXH3_128bits_withSecret_dispatch ? XXH3_128bits_withSecret_dispatch(bytes, count, secret, secret_size)
                                          : XXH3_128bits_withSecret(bytes, count, secret, secret_size);
}

void cchunks_hash_update(XXH3_state_t *state, const void *bytes, size_t count) {
  (XXH3_128bits_update_dispatch ? XXH3_128bits_update_dispatch : XXH3_128bits_update)(state, bytes, count);
}

int cchunks_start_deflate(z_stream *stream, int level) {
  return deflateInit2(stream, level, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
}

int cchunks_start_inflate(z_stream *stream) { return inflateInit2(stream, -MAX_WBITS); }
