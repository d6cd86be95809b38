import COpenSSL
import Nearby
package import NearbySystem

/// An X.509 certificate and its key, for clients that cannot use the Nearby identity. It never expires.
package struct SelfSignedCertificate: Sendable {
  package enum KeyType: Sendable { case rsa2048, p256 }

  /// What one use needs of its certificate, and how that is stored: in PEM, before its key.
  package struct Profile: Sendable {
    let subject: String
    let keyType: KeyType
    package let file: SecretFile

    package init(subject: String, keyType: KeyType, fileTitle: String) {
      (self.subject, self.keyType) = (subject, keyType)
      file = SecretFile(title: fileTitle, holding: "certificate")
    }
  }

  /// The SHA-256 of the whole certificate.
  package let fingerprint: [UInt8]
  /// That of its public key, as curl's `--pinnedpubkey` takes it.
  package let pin: String
  package let certificatePEM: String
  package let keyPEM: String

  package var pem: String { certificatePEM + keyPEM }

  /// The one at `path`, made on first use; without a path, a new one.
  ///
  /// - Throws: As `SecretFile.load` does.
  package static func of(_ profile: Profile, storedAt path: BytePath?) async throws -> Self {
    try await withOwnThread(named: "nearby-keys") {
      guard let path else { return try Self(profile) }
      return try profile.file.load(at: path, making: { try Self(profile).pem }, reading: Self.init(pem:))
    }
  }

  /// Makes a new one, which with RSA takes some tenths of a second.
  package init(_ profile: Profile) throws {
    try OpenSSL.start()
    let key = try Self.makeKey(profile.keyType)
    defer { EVP_PKEY_free(key) }
    let certificate = try OpenSSL.made(X509_new())
    defer { X509_free(certificate) }
    let name = X509_get_subject_name(certificate)
    try OpenSSL.require(X509_set_version(certificate, Int(X509_VERSION_3)))
    try OpenSSL.require(ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), .random(in: 1 ... .max)))
    try OpenSSL.require(X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, profile.subject, -1, -1, 0))
    try OpenSSL.require(X509_set_issuer_name(certificate, name))
    // Clients check the dates, and the clocks of two devices may be years apart.
    try OpenSSL.require(ASN1_TIME_set_string_X509(X509_getm_notBefore(certificate), "19750101000000Z"))
    try OpenSSL.require(ASN1_TIME_set_string_X509(X509_getm_notAfter(certificate), "40960101000000Z"))
    try OpenSSL.require(X509_set_pubkey(certificate, key))
    try OpenSSL.require(X509_sign(certificate, key, EVP_sha256()))
    try self.init(certificate, key: key)
  }

  /// Reads a certificate and its key from text that holds both.
  ///
  /// - Throws: `MalformedData`.
  package init(pem: String) throws {
    try OpenSSL.start()
    defer { ERR_clear_error() }
    let certificate = try Self.reading(pem) { PEM_read_bio_X509($0, nil, nil, nil) }
    defer { X509_free(certificate) }
    // Without a callback, OpenSSL would ask on the terminal for the password of an encrypted key.
    let key = try Self.reading(pem) { PEM_read_bio_PrivateKey($0, nil, { _, _, _, _ in -1 }, nil) }
    defer { EVP_PKEY_free(key) }
    guard let certificate, let key, X509_check_private_key(certificate, key) == 1,
      X509_verify(certificate, key) == 1
    else { throw MalformedData("its certificate or key is damaged") }
    try self.init(certificate, key: key)
  }

  private init(_ certificate: OpaquePointer, key: OpaquePointer) throws {
    var digest = [UInt8](repeating: 0, count: Int(SHA256_DIGEST_LENGTH))
    try OpenSSL.require(X509_digest(certificate, EVP_sha256(), &digest, nil))
    fingerprint = digest
    pin = try Self.pin(of: key)
    certificatePEM = try Self.written { PEM_write_bio_X509($0, certificate) }
    keyPEM = try Self.written { PEM_write_bio_PrivateKey($0, key, nil, nil, 0, nil, nil) }
  }

  private static func pin(of key: OpaquePointer) throws -> String {
    var digest = [UInt8](repeating: 0, count: Int(SHA256_DIGEST_LENGTH))
    let encoded = try bytes { i2d_PUBKEY_bio($0, key) }
    try OpenSSL.require(EVP_Digest(encoded, encoded.count, &digest, nil, EVP_sha256(), nil))
    var text = [UInt8](repeating: 0, count: 2 * digest.count)
    let length = EVP_EncodeBlock(&text, digest, Int32(digest.count))
    return "sha256//" + String(decoding: text.prefix(Int(length)), as: UTF8.self)
  }

  private static func makeKey(_ type: KeyType) throws -> OpaquePointer {
    let context = try OpenSSL.made(EVP_PKEY_CTX_new_from_name(nil, type == .p256 ? "EC" : "RSA", nil))
    defer { EVP_PKEY_CTX_free(context) }
    var key: OpaquePointer?
    try OpenSSL.require(EVP_PKEY_keygen_init(context))
    switch type {
    case .rsa2048: try OpenSSL.require(EVP_PKEY_CTX_set_rsa_keygen_bits(context, 2048))
    case .p256: try OpenSSL.require(EVP_PKEY_CTX_set_group_name(context, "P-256"))
    }
    try OpenSSL.require(EVP_PKEY_generate(context, &key))
    return try OpenSSL.made(key)
  }

  private static func reading(_ text: String, _ read: (OpaquePointer) -> OpaquePointer?) throws
    -> OpaquePointer?
  {
    try text.withCString { start in
      let input = try OpenSSL.made(BIO_new_mem_buf(start, -1))
      defer { BIO_free(input) }
      return read(input)
    }
  }

  private static func written(by write: (OpaquePointer) -> Int32) throws -> String {
    String(decoding: try bytes(writtenBy: write), as: UTF8.self)
  }

  private static func bytes(writtenBy write: (OpaquePointer) -> Int32) throws -> [UInt8] {
    let output = try OpenSSL.made(BIO_new(BIO_s_mem()))
    defer { BIO_free(output) }
    try OpenSSL.require(write(output))
    var bytes = [UInt8](repeating: 0, count: BIO_ctrl_pending(output))
    try OpenSSL.require(BIO_read(output, &bytes, Int32(bytes.count)))
    return bytes
  }
}
