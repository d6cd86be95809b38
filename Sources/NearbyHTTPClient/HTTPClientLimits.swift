/// Every bound of the HTTP client.
enum HTTPClientLimits {
  /// libcurl's buffer for each direction: large enough to make calls rare, small enough to stay in cache.
  static let bufferBytes: Int = 128 << 10
  /// Received bytes that nobody has read yet. Reaching it stops the reading of the socket.
  static let unreadBytes: Int = 1 << 20
  /// The headers of a response and of the redirects before it. Reaching it fails the request.
  static let headerBytes: Int = 256 << 10
  /// Redirects in a row, as in browsers. Reaching it fails the request.
  static let redirects: Int = 20
  /// Connections that a client keeps for later requests. Others are closed.
  static let idleConnections: Int = 8
  /// Seconds between keep-alive probes, which find a server that vanished while its answer was awaited.
  static let keepAliveSeconds: Int = 2
}
