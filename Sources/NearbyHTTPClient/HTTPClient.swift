import NearbySystem

/// Makes HTTP/1.1 requests, any number at once, and keeps their connections for later ones.
///
/// It has no thread: an exchange makes progress only while its task awaits it.
package final class HTTPClient: Sendable {
  /// Which HTTPS servers may see a request.
  package enum Trust: Sendable {
    /// Those that the system's certificate authorities vouch for.
    case authorities
    /// The one whose certificate has this SHA-256. Plain HTTP is refused.
    case pinned([UInt8])
    /// All. The response says which it was.
    case anyone
  }

  package struct Options: Sendable {
    package var trust: Trust = .authorities
    /// A certificate and its key, in PEM, for servers that ask who is calling.
    package var credentials: (certificate: String, key: String)?
    /// Redirects lead only to HTTP and HTTPS, and never from HTTPS to HTTP.
    package var followsRedirects: Bool = false
    /// Whether `http_proxy` and its kin apply. They never do to this machine's own addresses.
    package var usesProxy: Bool = false
    /// The time for finding the host, connecting and the TLS handshake.
    package var connectTime: Duration = .seconds(30)

    package init() {}
  }

  let options: Options
  private let curl: CurlLibrary
  private let idle: Locked<[CurlDriver]> = Locked([])

  /// Loads libcurl, unless that has been done.
  package init(_ options: Options = Options()) throws(HTTPClientError) {
    self.options = options
    curl = try CurlLibrary.shared.get()
  }

  /// Prepares a request. Nothing is sent before the exchange is awaited.
  package func start(_ request: HTTPClientRequest) throws -> HTTPExchange {
    let transfer = try CurlTransfer(request, options: options, curl: curl)
    let driver = try idle.withLock { $0.popLast() } ?? CurlDriver(curl: curl)
    return try HTTPExchange(transfer, on: driver, patience: request.patience, client: self)
  }

  func keep(_ driver: CurlDriver) {
    idle.withLock { if $0.count < HTTPClientLimits.idleConnections { $0.append(driver) } }
  }
}
