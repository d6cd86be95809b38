import CLinux
import Glibc

// C's calendar has no fractions of a second, and a `Date` cannot hold nanoseconds, so those go beside it.
extension Timestamp {
  /// Reads `2024-05-01T12:30:00.25+02:00`. A time without a zone is taken to be in UTC.
  package init?(rfc3339 text: String) {
    let text = String(text.uppercased().map { $0 == "T" ? " " : $0 })
    var parts = tm()
    let length = clinux_parse_time(text, "%F %T", &parts)
    guard length > 0 else { return nil }
    let rest = Array(text.utf8.dropFirst(length))
    let fraction = rest.prefix { ".0123456789".utf8.contains($0) }
    let zone = String(decoding: rest[fraction.endIndex...], as: UTF8.self)
    guard zone.isEmpty || clinux_parse_time(zone, "%z", &parts) == zone.utf8.count,
      let nanoseconds = UInt32(
        (String(decoding: fraction.dropFirst(), as: UTF8.self) + "000000000").prefix(9))
    else { return nil }
    let offset = parts.tm_gmtoff
    self.init(seconds: Int64(timegm(&parts) - offset), nanoseconds: nanoseconds)
  }

  /// In UTC, to the nanosecond. Nil outside the years 1 to 9999.
  package var rfc3339: String? {
    text("%4Y-%m-%dT%T").map { "\($0).\(String(1_000_000_000 + nanoseconds).dropFirst())Z" }
  }

  /// As `strftime` writes it in the C locale, in UTC or the user's zone. Nil outside the years 1 to 9999.
  package func text(_ format: String, isLocal: Bool = false) -> String? {
    var (time, parts) = (time_t(clamping: seconds), tm())
    guard (isLocal ? localtime_r(&time, &parts) : gmtime_r(&time, &parts)) != nil,
      (1...9999).contains(Int(parts.tm_year) + 1900), let locale = newlocale(0, "C", nil)
    else { return nil }
    defer { freelocale(locale) }
    var text = [UInt8](repeating: 0, count: 64)
    let length = strftime_l(&text, text.count, format, &parts, locale)
    return String(decoding: text[..<length], as: UTF8.self)
  }
}
