/// What the range and the conditions of a request select of a file (RFC 9110, sections 13 and 14).
enum FileSelection: Equatable {
  case whole
  case part(Range<UInt64>)
  case notModified
  case preconditionFailed
  case unsatisfiable

  /// Dates count only when they are the file's own, since clients send back what they were given.
  ///
  /// - Parameters:
  ///   - size: The file's length.
  ///   - tag: Its entity tag, with the quotes.
  ///   - date: Its `Last-Modified`.
  ///   - header: Looks up a header of the request.
  init(size: UInt64, tag: String, date: String?, header: (String) -> String?) {
    func tags(in name: String) -> [String]? {
      header(name).map { $0.split { $0 == "," || $0 == " " || $0 == "\t" }.map(String.init) }
    }
    let isCached =
      tags(in: "If-None-Match")?.contains { ["*", tag, "W/" + tag].contains($0) }
      ?? (date != nil && header("If-Modified-Since") == date)
    if tags(in: "If-Match")?.contains(where: { $0 == "*" || $0 == tag }) == false {
      self = .preconditionFailed
    } else if isCached {
      self = .notModified
    } else if let range = header("Range"), [nil, tag, date].contains(header("If-Range")) {
      self.init(range: range, size: size)
    } else {
      self = .whole
    }
  }

  /// Whether a range asks for all from some byte on, as a download that resumes does.
  static func isOpenEnded(_ range: String?) -> Bool {
    if case (_?, nil) = bounds(of: range ?? "") { true } else { false }
  }

  /// The numbers before and after the dash. Both are nil unless it is one well-formed range of bytes.
  private static func bounds(of range: String) -> (UInt64?, UInt64?) {
    let text = range.lowercased().filter { $0 != " " }
    let bounds = text.dropFirst(6).split(separator: "-", omittingEmptySubsequences: false)
    guard text.hasPrefix("bytes="), bounds.count == 2,
      bounds.joined().utf8.allSatisfy({ (48...57).contains($0) })
    else { return (nil, nil) }
    let numbers: [UInt64?] = bounds.map { $0.isEmpty ? nil : UInt64($0) ?? .max }
    return (numbers[0], numbers[1])
  }

  /// Anything but one well-formed range of bytes gets the whole file, as the standard allows.
  private init(range: String, size: UInt64) {
    switch Self.bounds(of: range) {
    case (let first?, let last) where first <= last ?? .max:
      self = first < size ? .part(first..<min(last ?? .max, size - 1) + 1) : .unsatisfiable
    case (nil, let count?) where size > 0:
      self = count > 0 ? .part(size - min(count, size)..<size) : .unsatisfiable
    default:
      self = .whole
    }
  }
}
