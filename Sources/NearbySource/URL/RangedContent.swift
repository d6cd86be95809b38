import NearbyFiles
import NearbyHTTPClient
import NearbySystem

/// A web resource that can be read from any offset, any number of times.
struct RangedContent: Content {
  let url: String
  let version: ResourceVersion
  let client: HTTPClient
  let isRepeatable: Bool = true

  func open() -> any ContentReader { RangeReader(self) }
}

/// Reads on in one response for as long as it can, and asks for a range after a jump or a cut.
private final class RangeReader: ContentReader {
  /// A shorter jump is read through, which costs less than a new connection.
  private static let longestSkip: UInt64 = 1 << 20

  private let content: RangedContent
  private var exchange: HTTPExchange?
  /// The offset of the next byte in `exchange`.
  private var position: UInt64 = 0

  init(_ content: RangedContent) { self.content = content }

  func read(into buffer: UnsafeMutableRawBufferPointer, at offset: UInt64) async throws -> Int {
    guard offset < content.version.length, !buffer.isEmpty else { return 0 }
    if let exchange, offset >= position, offset - position <= Self.longestSkip {
      // A response that has served and then breaks is replaced. One that never serves is not, or it could
      // go on for ever.
      do { return try await read(exchange, into: buffer, at: offset) } catch is HTTPClientError {}
    }
    exchange = nil
    let fresh = try content.client.start(
      HTTPClientRequest(content.url, headers: content.version.headers(from: offset)))
    position = try content.version.start(of: await fresh.response(), askedFrom: offset)
    let count = try await read(fresh, into: buffer, at: offset)
    exchange = fresh
    return count
  }

  /// Every response was checked against the version when it began.
  func checkUnchanged() {}

  private func read(
    _ exchange: HTTPExchange, into buffer: UnsafeMutableRawBufferPointer, at offset: UInt64
  ) async throws -> Int {
    while true {
      let isSkipping = position < offset
      let room = isSkipping ? buffer.prefix(Int(clamping: offset - position)) : buffer[...]
      let count = try await exchange.read(into: UnsafeMutableRawBufferPointer(rebasing: room))
      guard count > 0 else { throw HTTPClientError(.interrupted, "the download ended early") }
      position += UInt64(count)
      if !isSkipping { return count }
    }
  }
}
