/// Why a request got no whole response. A response of any status is not an error.
package struct HTTPClientError: Error, CustomStringConvertible {
  package enum Kind: Sendable {
    /// libcurl is missing, or lacks something that is needed.
    case unavailable
    /// The URL or a header cannot be used.
    case invalidRequest
    /// No connection was made, so the server has seen nothing of the request.
    case unreachable
    /// The server's certificate is not acceptable, so it has seen nothing of the request.
    case untrusted
    /// The server was silent for too long.
    case timedOut
    /// The connection broke.
    case interrupted
    /// The response is malformed or too large, or redirects where it may not.
    case badResponse
  }

  package let kind: Kind
  package let description: String

  package init(_ kind: Kind, _ description: String) {
    self.kind = kind
    self.description = description
  }
}
