/// What to ask of a server. One with a body is a POST, one without a GET.
package struct HTTPClientRequest: Sendable {
  package enum Body: Sendable {
    case bytes([UInt8])
    /// Exactly this many bytes, to be given to `HTTPExchange.write`.
    case streamed(length: UInt64)
  }

  /// An `http` or `https` URL.
  package var url: String
  package var headers: [String: String]
  package var body: Body?
  /// The longest wait in which no byte moves. Time in which the caller does not wait is not counted.
  package var patience: Duration?

  package init(
    _ url: String, headers: [String: String] = [:], body: Body? = nil, patience: Duration? = .seconds(60)
  ) {
    self.url = url
    self.headers = headers
    self.body = body
    self.patience = patience
  }
}
