import COpenSSL

/// A failed OpenSSL call, with the first reason from the thread's error queue.
struct OpenSSLError: Error, CustomStringConvertible {
  let description: String

  /// Empties the queue. Make it straight after the call, since a task may change threads.
  init() {
    let reason = ERR_reason_error_string(ERR_get_error())
    description = reason.map { String(cString: $0) } ?? "unknown failure in OpenSSL"
    ERR_clear_error()
  }
}

/// OpenSSL's conventions for failure, and its one digest that links need.
package enum OpenSSL {
  private static let isStarted: Bool = copenssl_start() == 1

  /// Must come before any other call.
  package static func start() throws { try require(isStarted) }

  /// Loads what the first TLS context needs, which takes milliseconds that an idle thread can spare.
  package static func warmUp() {
    if isStarted { SSL_CTX_free(SSL_CTX_new(TLS_method())) }
  }

  /// Throws `systemPolicy` if the system's security level rules out `keys`, whose strength is `bits`.
  package static func requirePolicy(
    toAllow keys: String, ofStrength bits: Int, in context: OpaquePointer? = nil
  ) throws {
    try start()
    let own = context == nil ? try made(SSL_CTX_new(TLS_method())) : nil
    defer { SSL_CTX_free(own) }
    let level = Int(SSL_CTX_get_security_level(context ?? own))
    // SSL_CTX_set_security_level(3) lists what each level demands.
    let highest = [80, 112, 128, 192, 256].count { $0 <= bits }
    guard level > highest else { return }
    throw NearbyError(
      .systemPolicy,
      "this system's OpenSSL policy (SECLEVEL=\(level)) forbids \(keys); "
        + "name a file with SECLEVEL=\(highest) or lower in OPENSSL_CONF, or ask the administrator")
  }

  static func require(_ succeeded: Bool) throws {
    guard succeeded else {
      let cause = OpenSSLError()
      throw NearbyError(.systemFailure, "OpenSSL failed: \(cause)", cause: cause)
    }
  }

  package static func require(_ status: Int32) throws { try require(status > 0) }

  package static func made(_ object: OpaquePointer?) throws -> OpaquePointer {
    try require(object != nil)
    return object!
  }

  package static func sha256(_ bytes: [UInt8]) throws -> [UInt8] {
    try start()
    var digest = [UInt8](repeating: 0, count: 32)
    try require(EVP_Digest(bytes, bytes.count, &digest, nil, EVP_sha256(), nil))
    return digest
  }
}
