import COpenSSL

/// An Ed25519 key pair. OpenSSL allows threads to share a key that none of them changes.
final class SigningKey: @unchecked Sendable {
  /// The size of a secret and of a public key.
  static let size: Int = 32

  private let key: OpaquePointer

  init(secret: [UInt8]) throws {
    try OpenSSL.start()
    key = try OpenSSL.made(EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nil, secret, secret.count))
  }

  deinit { EVP_PKEY_free(key) }

  /// The ID that a key gives its holder.
  static func id(of key: OpaquePointer) throws -> DeviceID {
    DeviceID(bytes: try OpenSSL.sha256(publicBytes(of: key)))!
  }

  var id: DeviceID {
    get throws { try Self.id(of: key) }
  }

  var secret: [UInt8] {
    get throws {
      var bytes = [UInt8](repeating: 0, count: Self.size)
      var count = Self.size
      try OpenSSL.require(EVP_PKEY_get_raw_private_key(key, &bytes, &count))
      return bytes
    }
  }

  /// Has `context` present this key, in a certificate whose other fields mean nothing.
  func install(in context: OpaquePointer) throws {
    let draft = try OpenSSL.made(X509_new())
    defer { X509_free(draft) }
    let name = X509_get_subject_name(draft)
    try OpenSSL.require(
      X509_NAME_add_entry_by_NID(name, NID_commonName, V_ASN1_UTF8STRING, "nearby", -1, -1, 0))
    try OpenSSL.require(X509_set_issuer_name(draft, name))
    try OpenSSL.require(ASN1_INTEGER_set(X509_get_serialNumber(draft), 1))
    try OpenSSL.require(ASN1_TIME_set_string(X509_getm_notBefore(draft), "700101000000Z"))
    try OpenSSL.require(ASN1_TIME_set_string(X509_getm_notAfter(draft), "99991231235959Z"))
    try OpenSSL.require(copenssl_set_public_key(draft, try Self.publicBytes(of: key), Int32(Self.size)))
    try OpenSSL.require(X509_sign(draft, key, nil))
    // Only a parsed certificate has its key as an object, which the context needs.
    let certificate = try OpenSSL.made(X509_dup(draft))
    defer { X509_free(certificate) }
    try OpenSSL.require(SSL_CTX_use_certificate(context, certificate))
    try OpenSSL.require(SSL_CTX_use_PrivateKey(context, key))
  }

  private static func publicBytes(of key: OpaquePointer) throws -> [UInt8] {
    var bytes = [UInt8](repeating: 0, count: size)
    var count = size
    try OpenSSL.require(EVP_PKEY_is_a(key, "ED25519"))
    try OpenSSL.require(EVP_PKEY_get_raw_public_key(key, &bytes, &count))
    return bytes
  }
}
