import COpenSSL

/// The TLS settings of one identity, for dialling and listening alike. Unchanged once made, so shared freely.
final class TLSContext: @unchecked Sendable {
  /// The version of the link protocol, agreed by ALPN.
  static let protocolName: [UInt8] = Array("nearby/1".utf8)

  private let context: OpaquePointer

  init(key: SigningKey) throws {
    context = try OpenSSL.made(SSL_CTX_new(TLS_method()))
    try OpenSSL.requirePolicy(toAllow: "the Ed25519 keys that Nearby uses", ofStrength: 128, in: context)
    let suites = ["TLS_AES_128_GCM_SHA256", "TLS_CHACHA20_POLY1305_SHA256"]
    let preference = copenssl_cpu_has_aes() ? suites : suites.reversed()
    try OpenSSL.require(copenssl_restrict(context))
    try OpenSSL.require(SSL_CTX_set_ciphersuites(context, preference.joined(separator: ":")))
    copenssl_limit_certificates(context, Limits.certificateSize)
    try key.install(in: context)
    requireAnyKey()
    try offerProtocol()
  }

  deinit { SSL_CTX_free(context) }

  /// A new `SSL`, which the caller frees.
  func makeConnection() throws -> OpaquePointer { try OpenSSL.made(SSL_new(context)) }

  /// There is no authority to ask, so any certificate passes. The handshake still proves that the peer
  /// holds its key, and trust goes by the ID of that key.
  private func requireAnyKey() {
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nil)
    SSL_CTX_set_cert_verify_callback(context, { _, _ in 1 }, nil)
  }

  private func offerProtocol() throws {
    let offer = [UInt8(Self.protocolName.count)] + Self.protocolName
    // Unlike its neighbours, this call returns 0 on success.
    try OpenSSL.require(SSL_CTX_set_alpn_protos(context, offer, UInt32(offer.count)) == 0)
    SSL_CTX_set_alpn_select_cb(
      context,
      { _, choice, choiceSize, offer, offerSize, _ in
        var rest = UnsafeBufferPointer(start: offer, count: Int(offerSize))[...]
        while let size = rest.popFirst() {
          if rest.prefix(Int(size)).elementsEqual(TLSContext.protocolName) {
            choice?.pointee = offer?.advanced(by: rest.startIndex)
            choiceSize?.pointee = size
            return SSL_TLSEXT_ERR_OK
          }
          rest = rest.dropFirst(Int(size))
        }
        return SSL_TLSEXT_ERR_ALERT_FATAL
      }, nil)
  }
}
