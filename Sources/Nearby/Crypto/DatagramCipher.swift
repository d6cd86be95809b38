import COpenSSL

/// ChaCha20-Poly1305 under one key, with a counter for its nonce. Not safe for concurrent use.
final class DatagramCipher {
  static let keySize: Int = 32
  static let tagSize: Int = 16

  private let context: OpaquePointer

  init(key: [UInt8]) throws {
    context = try OpenSSL.made(EVP_CIPHER_CTX_new())
    try OpenSSL.require(EVP_CipherInit_ex(context, EVP_chacha20_poly1305(), nil, key, nil, 1))
  }

  deinit { EVP_CIPHER_CTX_free(context) }

  /// The ciphertext, then the tag. A counter may be used only once.
  func seal(_ plain: [UInt8], counter: UInt64) throws -> [UInt8] {
    var tag = [UInt8](repeating: 0, count: Self.tagSize)
    try OpenSSL.require(EVP_EncryptInit_ex(context, nil, nil, nil, Self.nonce(counter)))
    let sealed = transform(plain)
    try OpenSSL.require(sealed != nil)
    try OpenSSL.require(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, Int32(tag.count), &tag))
    return sealed! + tag
  }

  /// The plaintext, or nil unless `sealed` was made with this key and counter.
  func open(_ sealed: [UInt8], counter: UInt64) -> [UInt8]? {
    defer { ERR_clear_error() }
    var tag = Array(sealed.suffix(Self.tagSize))
    guard sealed.count > Self.tagSize, EVP_DecryptInit_ex(context, nil, nil, nil, Self.nonce(counter)) == 1,
      EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, Int32(tag.count), &tag) == 1
    else { return nil }
    return transform(sealed.dropLast(Self.tagSize))
  }

  private func transform(_ input: [UInt8]) -> [UInt8]? {
    var output = [UInt8](repeating: 0, count: input.count)
    var count: Int32 = 0
    // A stream cipher has no last block: the final call only makes or checks the tag.
    var nothing: UInt8 = 0
    guard EVP_CipherUpdate(context, &output, &count, input, Int32(input.count)) == 1,
      EVP_CipherFinal_ex(context, &nothing, &count) == 1
    else { return nil }
    return output
  }

  private static func nonce(_ counter: UInt64) -> [UInt8] {
    [0, 0, 0, 0] + withUnsafeBytes(of: counter.bigEndian, Array.init)
  }
}
