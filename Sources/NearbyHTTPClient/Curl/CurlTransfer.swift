import CCurl
import COpenSSL
import NearbySystem

/// An easy handle, and the state that its callbacks share with the exchange.
final class CurlTransfer {
  let curl: CurlLibrary
  let handle: CurlLibrary.Handle
  /// libcurl keeps pointers to these two.
  var headerList: CurlLibrary.List?
  let errorText: Buffer = Buffer(capacity: Int(CURL_ERROR_SIZE))

  /// The caller's bytes that libcurl has yet to take.
  var unsent: Slice<UnsafeRawBufferPointer>?
  /// Grows with every byte in either direction.
  private(set) var movedBytes: UInt64 = 0
  private(set) var outcome: Result<Void, HTTPClientError>?

  private let trust: HTTPClient.Trust
  private var collector: ResponseCollector
  private var certificateDigest: [UInt8]?
  private var hasConnected: Bool = false
  private var isPaused: Bool = false
  private var received: [UInt8] = []
  private var readCount: Int = 0

  init(_ request: HTTPClientRequest, options: HTTPClient.Options, curl: CurlLibrary) throws {
    guard let handle = curl.easyInit() else {
      throw HTTPClientError(.unavailable, "libcurl is out of memory")
    }
    self.curl = curl
    self.handle = handle
    trust = options.trust
    collector = ResponseCollector(followsRedirects: options.followsRedirects)
    errorText.bytes[0] = 0
    try configure(request, options: options)
  }

  deinit {
    curl.easyCleanup(handle)
    curl.slistFreeAll(headerList)
  }

  var response: HTTPClientResponse? {
    var response = collector.response
    response?.certificateDigest = certificateDigest
    return response
  }

  var hasUnread: Bool { readCount < received.count }

  func takeUnread(into buffer: UnsafeMutableRawBufferPointer) -> Int {
    let piece = received[readCount...].prefix(buffer.count)
    piece.withUnsafeBytes { buffer.copyMemory(from: $0) }
    let count = piece.count
    readCount += count
    return count
  }

  /// Lets libcurl ask again for what a callback had to refuse.
  func resume() {
    if !hasUnread {
      received.removeAll(keepingCapacity: true)
      readCount = 0
    }
    guard isPaused, unsent?.isEmpty == false || collector.response != nil else { return }
    isPaused = false
    let code = curl.easyPause(handle, CURLPAUSE_CONT)
    if code != CURLE_OK { end(with: code) }
  }

  /// The first failure stands.
  func fail(_ error: HTTPClientError) { outcome = outcome ?? .failure(error) }

  func end(with code: CURLcode) {
    guard code != CURLE_OK else {
      outcome = outcome ?? .success(())
      return
    }
    let detail = String(decoding: errorText.bytes.prefix { $0 != 0 }, as: UTF8.self)
    fail(HTTPClientError(kind(of: code), detail.isEmpty ? String(cString: curl.easyStrerror(code)) : detail))
  }

  private func kind(of code: CURLcode) -> HTTPClientError.Kind {
    switch code {
    case CURLE_URL_MALFORMAT, CURLE_UNSUPPORTED_PROTOCOL: hasConnected ? .badResponse : .invalidRequest
    case CURLE_PEER_FAILED_VERIFICATION: .untrusted
    case CURLE_TOO_MANY_REDIRECTS, CURLE_WEIRD_SERVER_REPLY: .badResponse
    default: hasConnected ? .interrupted : .unreachable
    }
  }
}

// MARK: - What libcurl calls

extension CurlTransfer {
  /// Runs between the handshake and the request's first byte, also on a connection that is reused.
  func admitServer() -> Bool {
    hasConnected = true
    if case .authorities = trust { return true }
    certificateDigest = digestOfServerCertificate()
    guard case .pinned(let expected) = trust, certificateDigest != expected else { return true }
    fail(HTTPClientError(.untrusted, "the server's certificate is not the expected one"))
    return false
  }

  func receive(headerLine line: UnsafeRawBufferPointer) -> Int {
    movedBytes &+= UInt64(line.count)
    do {
      try collector.add(line: line)
      return line.count
    } catch {
      fail(error)
      return 0
    }
  }

  func receive(body bytes: UnsafeRawBufferPointer) -> Int {
    guard received.count < HTTPClientLimits.unreadBytes else {
      isPaused = true
      return Int(CURL_WRITEFUNC_PAUSE)
    }
    movedBytes &+= UInt64(bytes.count)
    received += bytes
    return bytes.count
  }

  func provideBody(into buffer: UnsafeMutableRawBufferPointer) -> Int {
    guard let piece = unsent?.prefix(buffer.count), !piece.isEmpty else {
      isPaused = true
      return Int(CURL_READFUNC_PAUSE)
    }
    buffer.copyMemory(from: UnsafeRawBufferPointer(rebasing: piece))
    unsent = unsent?.dropFirst(piece.count)
    movedBytes &+= UInt64(piece.count)
    return piece.count
  }

  /// Nil over plain HTTP, and from a libcurl that was built on another TLS library.
  private func digestOfServerCertificate() -> [UInt8]? {
    var session: UnsafePointer<curl_tlssessioninfo>?
    withUnsafeMutablePointer(to: &session) {
      _ = ccurl_set_pointer(curl.easyGetinfo, handle, CURLINFO_TLS_SSL_PTR.rawValue, $0)
    }
    guard let session = session?.pointee, session.backend == CURLSSLBACKEND_OPENSSL,
      let connection = session.internals,
      let certificate = SSL_get0_peer_certificate(OpaquePointer(connection))
    else { return nil }
    var digest = [UInt8](repeating: 0, count: Int(SHA256_DIGEST_LENGTH))
    return X509_digest(certificate, EVP_sha256(), &digest, nil) == 1 ? digest : nil
  }
}
