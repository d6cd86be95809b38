import NearbySystem

/// The values of the headers that describe a download.
enum FileHeaders {
  private static let weekdays: [String] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"]
  private static let months: [String] = [
    "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
  ]

  /// A `Content-Disposition` that has the body saved, never shown, under `name` (RFC 6266).
  static func attachment(named name: [UInt8]) -> String {
    let text = String(decoding: name, as: UTF8.self)
    let plain = text.unicodeScalars.map {
      (" "..."~").contains($0) && !"\"\\%;".unicodeScalars.contains($0) ? $0 : "_"
    }
    return "attachment; filename=\"\(String(String.UnicodeScalarView(plain)))\"; "
      + "filename*=UTF-8''\(PercentCoding.encode(text.utf8))"
  }

  /// As in `Sun, 06 Nov 1994 08:49:37 GMT`. Nil for a year that has no four digits.
  static func date(_ moment: Timestamp) -> String? {
    guard let time = CalendarTime(moment, in: .universal), (1000...9999).contains(time.year) else {
      return nil
    }
    func padded(_ number: Int) -> String { number < 10 ? "0\(number)" : "\(number)" }
    let clock = [time.hour, time.minute, time.second].map(padded).joined(separator: ":")
    return
      "\(weekdays[time.weekday]), \(padded(time.day)) \(months[time.month - 1]) \(time.year) \(clock) GMT"
  }
}
