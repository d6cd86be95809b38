import NearbySystem

/// The values of the headers that describe a download.
enum FileHeaders {
  /// A `Content-Disposition` that has the body saved, never shown, under `name` (RFC 6266).
  static func attachment(named name: [UInt8]) -> String {
    let text = String(decoding: name, as: UTF8.self)
    let plain = text.unicodeScalars.map {
      (" "..."~").contains($0) && !"\"\\%;".unicodeScalars.contains($0) ? $0 : "_"
    }
    return "attachment; filename=\"\(String(String.UnicodeScalarView(plain)))\"; "
      + "filename*=UTF-8''\(PercentCoding.encode(text.utf8))"
  }

  /// An `ETag`.
  static func tag(version: UInt64, size: UInt64) -> String { "\"\(String(version, radix: 36))-\(size)\"" }

  /// As in `Sun, 06 Nov 1994 08:49:37 GMT`.
  static func date(_ moment: Timestamp) -> String? { moment.text("%a, %d %b %4Y %T GMT") }
}
