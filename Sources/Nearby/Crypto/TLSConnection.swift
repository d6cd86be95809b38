import COpenSSL
import NearbySystem

/// One end of a TLS connection, with no I/O: records come from `input` and gather in `output`.
///
/// Not safe for concurrent use. After any error it must be discarded.
final class TLSConnection {
  /// The peer ended TLS in good order.
  struct Closed: Error {}

  /// Received records. `decrypt` uses them all up before it returns 0, keeping part of a record itself.
  var input: UnsafeRawBufferPointer = UnsafeRawBufferPointer(start: nil, count: 0)
  /// Records to send. It always has room, so OpenSSL never has to repeat a write.
  let output: SendBuffer = SendBuffer()

  private let ssl: OpaquePointer
  private var bytesUnderKey: Int64 = 0

  init(_ context: TLSContext, role: LinkRole) throws {
    ssl = try context.makeConnection()
    let bio = try OpenSSL.made(Self.bioMethod.flatMap(BIO_new))
    BIO_set_data(bio, Unmanaged.passUnretained(self).toOpaque())
    BIO_set_init(bio, 1)
    SSL_set_bio(ssl, bio, bio)
    if role == .dialer { SSL_set_connect_state(ssl) } else { SSL_set_accept_state(ssl) }
  }

  deinit { SSL_free(ssl) }

  /// Takes the handshake as far as `input` allows. Returns the peer's proven ID once it is over.
  func shakeHands() throws -> DeviceID? {
    ERR_clear_error()
    guard try succeeded(SSL_do_handshake(ssl)) else { return nil }
    // A peer that ignores ALPN gets through the handshake.
    var name: UnsafePointer<UInt8>?
    var size: UInt32 = 0
    SSL_get0_alpn_selected(ssl, &name, &size)
    guard UnsafeBufferPointer(start: name, count: Int(size)).elementsEqual(TLSContext.protocolName),
      let key = SSL_get0_peer_certificate(ssl).flatMap(X509_get0_pubkey)
    else { throw MalformedData("it does not speak this protocol") }
    return try SigningKey.id(of: key)
  }

  /// Fills the start of `buffer`, which may not be empty. Returns 0 when more input is needed.
  func decrypt(into buffer: UnsafeMutableRawBufferPointer) throws -> Int {
    var count = 0
    ERR_clear_error()
    return try succeeded(SSL_read_ex(ssl, buffer.baseAddress, buffer.count, &count)) ? count : 0
  }

  func encrypt(_ bytes: UnsafeRawBufferPointer) throws {
    guard !bytes.isEmpty else { return }
    ERR_clear_error()
    bytesUnderKey += Int64(bytes.count)
    if bytesUnderKey > Limits.bytesPerKey { try replaceKey() }
    var count = 0
    guard SSL_write_ex(ssl, bytes.baseAddress, bytes.count, &count) == 1 else { throw OpenSSLError() }
  }

  /// Has the next record sent under a new key.
  func replaceKey() throws {
    guard SSL_key_update(ssl, SSL_KEY_UPDATE_NOT_REQUESTED) == 1 else { throw OpenSSLError() }
    bytesUnderKey = 0
  }

  /// Adds the alert that ends TLS.
  func close() {
    SSL_shutdown(ssl)
    ERR_clear_error()
  }

  /// Bytes that only the two ends of this connection can compute (RFC 8446 §7.5).
  func exportSecret(label: String, context: [UInt8], count: Int) throws -> [UInt8] {
    var secret = [UInt8](repeating: 0, count: count)
    try OpenSSL.require(
      SSL_export_keying_material(ssl, &secret, count, label, label.utf8.count, context, context.count, 1))
    return secret
  }

  /// False when the call needs more input.
  private func succeeded(_ status: Int32) throws -> Bool {
    if status == 1 { return true }
    switch SSL_get_error(ssl, status) {
    case SSL_ERROR_WANT_READ: return false
    case SSL_ERROR_ZERO_RETURN: throw Closed()
    default: throw OpenSSLError()
    }
  }
}

extension TLSConnection {
  /// Joins OpenSSL to `input` and `output`. Made once, and never changed or freed.
  nonisolated(unsafe) private static let bioMethod: OpaquePointer? = {
    guard let method = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "nearby") else { return nil }
    BIO_meth_set_write(method) { bio, bytes, count in
      TLSConnection.owner(of: bio).output.append(UnsafeRawBufferPointer(start: bytes, count: Int(count)))
      return count
    }
    BIO_meth_set_read(method) { bio, buffer, capacity in
      let connection = TLSConnection.owner(of: bio)
      let taken = connection.input.part(from: 0, upTo: Int(capacity))
      copenssl_clear_retry(bio)
      guard !taken.isEmpty else {
        copenssl_set_retry_read(bio)
        return -1
      }
      UnsafeMutableRawBufferPointer(start: buffer, count: taken.count).copyMemory(from: taken)
      connection.input = connection.input.part(from: taken.count)
      return Int32(taken.count)
    }
    BIO_meth_set_ctrl(method) { _, command, _, _ in command == BIO_CTRL_FLUSH ? 1 : 0 }
    return method
  }()

  private static func owner(of bio: OpaquePointer?) -> TLSConnection {
    Unmanaged<TLSConnection>.fromOpaque(BIO_get_data(bio)).takeUnretainedValue()
  }
}
