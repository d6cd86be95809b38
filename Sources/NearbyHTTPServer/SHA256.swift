import COpenSSL
import Nearby

/// A running SHA-256, by which LocalSend and the web page check files.
package final class SHA256 {
  private let context: OpaquePointer

  package init() throws {
    try OpenSSL.start()
    context = try OpenSSL.made(EVP_MD_CTX_new())
    try OpenSSL.require(EVP_DigestInit_ex(context, EVP_sha256(), nil))
  }

  deinit { EVP_MD_CTX_free(context) }

  package func add(_ bytes: UnsafeMutableRawBufferPointer) throws {
    try OpenSSL.require(EVP_DigestUpdate(context, bytes.baseAddress, bytes.count))
  }

  package func finish() throws -> [UInt8] {
    var digest = [UInt8](repeating: 0, count: Int(SHA256_DIGEST_LENGTH))
    try OpenSSL.require(EVP_DigestFinal_ex(context, &digest, nil))
    return digest
  }
}
