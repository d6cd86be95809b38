import COpenSSL
import Nearby
import NearbySystem

/// The calls to OpenSSL that keep no state.
enum Primitives {
  static func sha512(_ bytes: [UInt8]) throws -> [UInt8] {
    try OpenSSL.start()
    var digest = [UInt8](repeating: 0, count: 64)
    try OpenSSL.require(EVP_Digest(bytes, bytes.count, &digest, nil, EVP_sha512(), nil))
    return digest
  }

  /// HMAC-SHA256.
  static func signature(of bytes: UnsafeRawBufferPointer, key: [UInt8]) throws -> [UInt8] {
    var digest = [UInt8](repeating: 0, count: 32)
    let start = bytes.baseAddress?.assumingMemoryBound(to: UInt8.self)
    let isDone = HMAC(EVP_sha256(), key, Int32(key.count), start, bytes.count, &digest, nil) != nil
    try OpenSSL.require(isDone ? 1 : 0)
    return digest
  }

  /// Takes the same time wherever they differ.
  static func areEqual(_ first: [UInt8], _ second: [UInt8]) -> Bool {
    first.count == second.count && CRYPTO_memcmp(first, second, first.count) == 0
  }

  /// HKDF-SHA256.
  static func derive(from key: [UInt8], salt: [UInt8], info: [UInt8], count: Int = 32) throws -> [UInt8] {
    try OpenSSL.start()
    let context = try OpenSSL.made(EVP_PKEY_CTX_new_id(EVP_PKEY_HKDF, nil))
    defer { EVP_PKEY_CTX_free(context) }
    try OpenSSL.require(EVP_PKEY_derive_init(context))
    try OpenSSL.require(EVP_PKEY_CTX_set_hkdf_md(context, EVP_sha256()))
    if !salt.isEmpty { try OpenSSL.require(EVP_PKEY_CTX_set1_hkdf_salt(context, salt, Int32(salt.count))) }
    try OpenSSL.require(EVP_PKEY_CTX_set1_hkdf_key(context, key, Int32(key.count)))
    try OpenSSL.require(EVP_PKEY_CTX_add1_hkdf_info(context, info, Int32(info.count)))
    var (derived, count) = ([UInt8](repeating: 0, count: count), count)
    try OpenSSL.require(EVP_PKEY_derive(context, &derived, &count))
    return derived
  }

  /// Opens AES-128-GCM: an IV of 12 bytes, the text, and a tag of 16. Nil unless it is genuine.
  static func opening(_ sealed: [UInt8], key: [UInt8], associatedData: [UInt8]) -> [UInt8]? {
    guard sealed.count > 28, let context = EVP_CIPHER_CTX_new() else { return nil }
    defer {
      EVP_CIPHER_CTX_free(context)
      ERR_clear_error()
    }
    let (iv, text) = (Array(sealed.prefix(12)), Array(sealed.dropFirst(12).dropLast(16)))
    var (tag, opened, count) = (Array(sealed.suffix(16)), text, Int32(0))
    let isGenuine =
      EVP_DecryptInit_ex(context, EVP_aes_128_gcm(), nil, key, iv) == 1
      && EVP_DecryptUpdate(context, nil, &count, associatedData, Int32(associatedData.count)) == 1
      && EVP_DecryptUpdate(context, &opened, &count, text, Int32(text.count)) == 1
      && EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_TAG, 16, &tag) == 1
      && EVP_DecryptFinal_ex(context, &tag, &count) == 1
    return isGenuine ? opened : nil
  }
}

/// A point on P-256, as two coordinates of 32 bytes.
struct CurvePoint: Equatable, Sendable {
  let x: [UInt8]
  let y: [UInt8]
}

/// A P-256 key for one use.
final class EphemeralKey {
  let point: CurvePoint
  private let key: OpaquePointer

  init() throws {
    try OpenSSL.start()
    let context = try OpenSSL.made(EVP_PKEY_CTX_new_from_name(nil, "EC", nil))
    defer { EVP_PKEY_CTX_free(context) }
    try OpenSSL.require(EVP_PKEY_keygen_init(context))
    try OpenSSL.require(EVP_PKEY_CTX_set_group_name(context, "P-256"))
    var made: OpaquePointer?
    try OpenSSL.require(EVP_PKEY_generate(context, &made))
    var encoded = [UInt8](repeating: 0, count: 65)
    let status = EVP_PKEY_get_octet_string_param(made, "encoded-pub-key", &encoded, encoded.count, nil)
    (key, point) = (try OpenSSL.made(made), CurvePoint(x: Array(encoded[1...32]), y: Array(encoded[33...])))
    try OpenSSL.require(status)
  }

  deinit { EVP_PKEY_free(key) }

  /// The X of the ECDH result, in 32 bytes.
  ///
  /// - Throws: `MalformedData` for a point that is not on the curve.
  func secret(with other: CurvePoint) throws -> [UInt8] {
    let peer = try OpenSSL.made(EVP_PKEY_new())
    defer { EVP_PKEY_free(peer) }
    let context = try OpenSSL.made(EVP_PKEY_CTX_new_from_pkey(nil, key, nil))
    defer { EVP_PKEY_CTX_free(context) }
    try OpenSSL.require(EVP_PKEY_copy_parameters(peer, key))
    try OpenSSL.require(EVP_PKEY_derive_init(context))
    let encoded: [UInt8] = [4] + other.x + other.y
    guard EVP_PKEY_set1_encoded_public_key(peer, encoded, encoded.count) == 1,
      EVP_PKEY_derive_set_peer(context, peer) == 1
    else {
      ERR_clear_error()
      throw MalformedData("its key is not on the curve")
    }
    var (secret, count) = ([UInt8](repeating: 0, count: 32), 32)
    try OpenSSL.require(EVP_PKEY_derive(context, &secret, &count))
    return secret
  }
}
