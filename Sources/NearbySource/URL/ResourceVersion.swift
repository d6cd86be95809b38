import NearbyFiles
import NearbyHTTPClient
import NearbySystem

/// One state of a web resource, known well enough that parts from several responses can be joined.
struct ResourceVersion: Sendable {
  let length: UInt64
  private let validatorHeader: String
  private let validator: String

  /// Nil unless the response gives a length, byte ranges and a validator that is strong (RFC 9110, 8.8).
  init?(_ response: HTTPClientResponse) {
    guard let length = response.length, response.headers["accept-ranges"]?.lowercased() == "bytes" else {
      return nil
    }
    self.length = length
    if let tag = response.headers["etag"] {
      guard !tag.isEmpty, !tag.hasPrefix("W/") else { return nil }
      (validatorHeader, validator) = ("etag", tag)
    } else {
      // A resource that changed in this very second may change again under the same date.
      guard let text = response.headers["last-modified"], let modified = response.date("last-modified"),
        let now = response.date("date"), modified < now
      else { return nil }
      (validatorHeader, validator) = ("last-modified", text)
    }
  }

  /// The headers that ask for this version from `offset` on.
  func headers(from offset: UInt64) -> [String: String] {
    offset == 0 ? [:] : ["Range": "bytes=\(offset)-", "If-Range": validator]
  }

  /// Where in this version the body of `response` begins. A server may ignore the range and begin at 0.
  func start(of response: HTTPClientResponse, askedFrom offset: UInt64) throws -> UInt64 {
    let stated = response.headers[validatorHeader]
    switch response.status {
    case 200 where stated == validator && response.length == length:
      return 0
    case 206 where stated ?? validator == validator:
      // It need not repeat a date that If-Range has matched.
      let numbers = response.headers["content-range"]?.split { !$0.isNumber }.map { UInt64($0) } ?? []
      guard numbers.count == 3, numbers[2] == length else { throw SourceProblem.changed }
      guard let start = numbers[0], start <= offset else {
        throw SourceProblem("its server sent another part than was asked for")
      }
      return start
    case 200, 206, 412, 416:
      throw SourceProblem.changed
    default:
      throw SourceProblem("its server's status is now \(response.status)")
    }
  }
}
