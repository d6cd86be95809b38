import NearbyHTTPServer
import NearbySystem
import NearbyTransfer

extension HTTPResponse {
  /// Sets the status and the validators, and returns the bytes to send.
  mutating func select(
    from entry: Entry, version: UInt64?, size: UInt64, for request: HTTPRequest
  ) -> Range<UInt64>? {
    guard let version else { return 0..<size }
    let (tag, date) = (
      FileHeaders.tag(version: version, size: size), entry.attributes.modified.flatMap(FileHeaders.date)
    )
    headers["ETag"] = tag
    headers["Last-Modified"] = date
    headers["Accept-Ranges"] = "bytes"
    headers["Cache-Control"] = "private, no-cache"
    switch FileSelection(size: size, tag: tag, date: date, header: request.header) {
    case .whole:
      return 0..<size
    case .part(let range):
      status = 206
      headers["Content-Range"] = "bytes \(range.lowerBound)-\(range.upperBound - 1)/\(size)"
      return range
    case .notModified:
      status = 304
    case .preconditionFailed:
      self = HTTPResponse(412)
    case .unsatisfiable:
      self = HTTPResponse(416, headers: ["Content-Range": "bytes */\(size)"])
    }
    return nil
  }
}
