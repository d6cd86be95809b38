/// An answer. The server adds `Date` and the headers that frame the body.
package struct HTTPResponse: Sendable {
  /// Sends bytes, waiting while the client is slow. It throws when the client has gone.
  package typealias Writer = @Sendable (UnsafeRawBufferPointer) async throws -> Void

  package enum Body: Sendable {
    case bytes([UInt8])
    /// Produced as the client reads, and in chunks if the length is nil. If `produce` throws, the client
    /// is disconnected, and so knows the body to be cut short. It is not called for `HEAD`.
    case stream(length: UInt64?, produce: @Sendable (_ write: Writer) async throws -> Void)
  }

  package var status: UInt16
  package var headers: [String: String]
  package var body: Body

  package init(_ status: UInt16 = 200, headers: [String: String] = [:], body: Body = .bytes([])) {
    self.status = status
    self.headers = headers
    self.body = body
  }

  package init(_ status: UInt16 = 200, type: String, _ bytes: some Sequence<UInt8>) {
    self.init(status, headers: ["Content-Type": type], body: .bytes(Array(bytes)))
  }

  /// A line of plain text.
  package init(_ status: UInt16, text: String) {
    self.init(status, type: "text/plain; charset=utf-8", (text + "\n").utf8)
  }
}
