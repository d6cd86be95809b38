/// Picks the final response out of the header lines that libcurl has parsed, which include those of
/// interim responses and redirects.
struct ResponseCollector {
  private let followsRedirects: Bool
  private var current: HTTPClientResponse?
  private var byteCount: Int = 0
  private(set) var response: HTTPClientResponse?

  init(followsRedirects: Bool) { self.followsRedirects = followsRedirects }

  mutating func add(line bytes: some Collection<UInt8>) throws(HTTPClientError) {
    byteCount += bytes.count
    guard byteCount <= HTTPClientLimits.headerBytes else {
      throw HTTPClientError(.badResponse, "the server's headers are too long")
    }
    guard response == nil else { return }
    guard let head = current else {
      let status = bytes.split(separator: UInt8(ascii: " ")).dropFirst().first.flatMap { Int(Self.text($0)) }
      current = status.map { HTTPClientResponse(status: $0) }
      return
    }
    if let colon = bytes.firstIndex(of: UInt8(ascii: ":")) {
      current?.headers[Self.text(bytes[..<colon]).lowercased()] = Self.text(bytes[colon...].dropFirst())
    } else if Self.text(bytes).isEmpty {
      let isRedirect = (300..<400).contains(head.status) && head.headers["location"]?.isEmpty == false
      if head.status >= 200, !(isRedirect && followsRedirects) { response = head }
      current = nil
    }
  }

  /// Without the white space at either end.
  private static func text(_ bytes: some Collection<UInt8>) -> String {
    var kept = Array(bytes.drop { $0 <= UInt8(ascii: " ") })
    while let last = kept.last, last <= UInt8(ascii: " ") { kept.removeLast() }
    return String(decoding: kept, as: UTF8.self)
  }
}
