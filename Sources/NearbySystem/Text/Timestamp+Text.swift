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
    var (time, parts) = (time_t(clamping: seconds), tm())
    guard gmtime_r(&time, &parts) != nil, (1...9999).contains(Int(parts.tm_year) + 1900) else { return nil }
    var text = [UInt8](repeating: 0, count: 32)
    let length = strftime(&text, text.count, "%4Y-%m-%dT%T", &parts)
    let fraction = String(1_000_000_000 + nanoseconds).dropFirst()
    return "\(String(decoding: text[..<length], as: UTF8.self)).\(fraction)Z"
  }
}
