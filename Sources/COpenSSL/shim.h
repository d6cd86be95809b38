// OpenSSL 3, with functions in place of the macros that Swift cannot import.
#pragma once
#include <openssl/err.h>
#include <openssl/kdf.h>
#include <openssl/ssl.h>
#include <stdbool.h>
#include <sys/auxv.h>

/// Starts the library without its exit handler, which would free it under threads that still run.
static inline int copenssl_start(void) { return OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT, NULL); }

/// TLS 1.3 with X25519 and Ed25519 alone: no resumption, chain building or middlebox padding.
static inline bool copenssl_restrict(SSL_CTX *context) {
  SSL_CTX_set_options(context,
                      SSL_OP_NO_TICKET | SSL_OP_CIPHER_SERVER_PREFERENCE | SSL_OP_PRIORITIZE_CHACHA);
  SSL_CTX_clear_options(context, SSL_OP_ENABLE_MIDDLEBOX_COMPAT);
  SSL_CTX_set_mode(context, SSL_MODE_NO_AUTO_CHAIN);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  return SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) &&
         SSL_CTX_set_max_proto_version(context, TLS1_3_VERSION) && SSL_CTX_set_num_tickets(context, 0) &&
         SSL_CTX_set1_groups_list(context, "X25519") && SSL_CTX_set1_sigalgs_list(context, "ed25519");
}

static inline void copenssl_limit_certificates(SSL_CTX *context, long size) {
  SSL_CTX_set_max_cert_list(context, size);
}

static inline void copenssl_set_retry_read(BIO *bio) { BIO_set_retry_read(bio); }

static inline void copenssl_clear_retry(BIO *bio) { BIO_clear_retry_flags(bio); }

/// Writes a raw Ed25519 key into a certificate. `X509_set_pubkey` would do it through the generic
/// encoders, which take over a millisecond to load.
static inline bool copenssl_set_public_key(X509 *certificate, const unsigned char *key, int size) {
  unsigned char *copy = OPENSSL_memdup(key, (size_t)size);
  if (copy && X509_PUBKEY_set0_param(X509_get_X509_PUBKEY(certificate), OBJ_nid2obj(NID_ED25519),
                                     V_ASN1_UNDEF, NULL, copy, size)) {
    return true;
  }
  OPENSSL_free(copy);
  return false;
}

static inline bool copenssl_cpu_has_aes(void) {
#if defined(__x86_64__) || defined(__i386__)
  unsigned a = 1, b, c = 0, d;
  __asm__("cpuid" : "+a"(a), "=b"(b), "+c"(c), "=d"(d));
  return c >> 25 & 1;
#elif defined(__aarch64__)
  return getauxval(AT_HWCAP) & HWCAP_AES;
#else
  return false;
#endif
}
