import Nearby
package import NearbySystem

/// A request whose head has arrived. Its body is read on demand, once, by one task.
package struct HTTPRequest: Sendable {
  typealias Field = (name: [UInt8], value: [UInt8])

  /// As sent, such as `GET`. A response to `HEAD` loses its body by itself.
  package let method: String
  /// The parts after each slash, percent-decoded, so they may hold any byte. `/a/` is `a` and an empty part.
  package let segments: [[UInt8]]
  package let client: SocketAddress

  let bridge: HandlerBridge
  private let arguments: [Field]
  private let headers: [Field]

  init(
    method: String, escapedPath: [UInt8], escapedQuery: [Field], headers: [Field], client: SocketAddress,
    bridge: HandlerBridge
  ) {
    self.method = method
    self.headers = headers
    self.client = client
    self.bridge = bridge
    segments = escapedPath.split(separator: BytePath.separator, omittingEmptySubsequences: false).dropFirst()
      .map(PercentCoding.decode)
    arguments = escapedQuery.map { (PercentCoding.decode($0.name), PercentCoding.decode($0.value)) }
  }

  /// The decoded path as text, for routes that hold no names.
  package var path: String { segments.map { "/" + String(decoding: $0, as: UTF8.self) }.joined() }

  /// The first query argument of that name, decoded.
  package func query(_ name: String) -> String? {
    arguments.first { $0.name.elementsEqual(name.utf8) }.map { String(decoding: $0.value, as: UTF8.self) }
  }

  /// Every query argument of that name, decoded twice, as a form sends values that were percent-encoded.
  package func encodedQueries(_ name: String) -> [[UInt8]] {
    arguments.filter { $0.name.elementsEqual(name.utf8) }.map { PercentCoding.decode($0.value) }
  }

  /// Whether the query is what a client's becomes when it sends `text` without escaping anything.
  package func hasUnescapedQuery(_ text: String) -> Bool {
    let spaced = text.utf8.map { $0 == UInt8(ascii: "+") ? UInt8(ascii: " ") : $0 }
    let fields = spaced.split(separator: UInt8(ascii: "&")).map { field in
      let name = field.prefix { $0 != UInt8(ascii: "=") }
      return [name, field.dropFirst(name.count + 1)].map(PercentCoding.decode)
    }
    return fields.filter { $0 != [[], []] }
      == arguments.map { [$0.name, $0.value] }.filter { $0 != [[], []] }
  }

  /// The header of that name, in any letter case. Repeated ones are joined by commas.
  package func header(_ name: String) -> String? {
    let values = headers.filter { $0.name.elementsEqual(name.utf8) { $0 | 32 == $1 | 32 } }
    return values.isEmpty
      ? nil : values.map { String(decoding: $0.value, as: UTF8.self) }.joined(separator: ", ")
  }

  /// The body's length, or nil when it comes in chunks.
  package var contentLength: UInt64? {
    header("Transfer-Encoding") == nil ? UInt64(header("Content-Length") ?? "0") : nil
  }

  /// Puts the body's next bytes in `buffer` and returns their count, or 0 at its end.
  ///
  /// - Throws: `linkLost` or `CancellationError` when the body is cut short.
  @Sendable package func read(into buffer: UnsafeMutableRawBufferPointer) async throws -> Int {
    try await bridge.read(into: buffer)
  }

  /// The whole of a small body.
  ///
  /// - Throws: `limitExceeded` past `limit` bytes, and what `read(into:)` throws.
  package func body(limit: Int) async throws -> [UInt8] {
    let excess = NearbyError(.limitExceeded, "the request is larger than \(limit) bytes")
    guard contentLength ?? 0 <= limit else { throw excess }
    let buffer = Buffer(capacity: 64 << 10)
    defer { withExtendedLifetime(buffer) {} }
    var body: [UInt8] = []
    while case let count = try await read(into: buffer.bytes), count > 0 {
      guard count <= limit - body.count else { throw excess }
      body += buffer[0..<count]
    }
    return body
  }
}
