/// A decimal number and the unit after it, as in `1.5 GB`.
private struct Measure {
  let number: Double
  /// In lower case; empty if none was given.
  let unit: String

  /// A comma is refused, since `1,500` means two things.
  init?(_ text: String) {
    let text = text.trimmed
    let digits = text.prefix { $0.isASCII && ($0.isNumber || $0 == ".") }
    guard let number = Double(digits) else { return nil }
    self.number = number
    unit = text.dropFirst(digits.count).trimmed.lowercased()
  }
}

/// A SIZE. `k`, `M`, `G` and `T` count in thousands, with or without `B`; `KiB` and its like in 1,024s.
package enum ByteCount {
  package static func parse(_ text: String) -> UInt64? {
    guard let quantity = Measure(text) else { return nil }
    var unit = quantity.unit[...]
    if unit.hasSuffix("/s") { unit.removeLast(2) }
    if unit.hasSuffix("b") { unit.removeLast() }
    let isBinary = unit.count == 2 && unit.hasSuffix("i")
    if isBinary { unit.removeLast() }
    guard let power = ["", "k", "m", "g", "t", "p"].firstIndex(of: unit) else { return nil }
    let bytes = (0..<power).reduce(quantity.number) { bytes, _ in bytes * (isBinary ? 1024 : 1000) }
    return UInt64(exactly: bytes.rounded())
  }
}

/// A TIME, in seconds unless it says otherwise.
package enum TimeSpan {
  /// A century: longer than any wait, yet far from overflowing a clock.
  package static let forever: Duration = .seconds(100 * 365 * 86_400)

  package static func parse(_ text: String) -> Duration? { parse(text, reading: [:]) }

  /// How long to keep something. A bare number counts days and `m` months, as the shorter reading would delete it.
  package static func parseLifetime(_ text: String) -> Duration? {
    parse(text, reading: ["": "d", "m": "mo"])
  }

  /// A short form that `parse` reads back, such as `90s` or `8h`.
  package static func describe(_ duration: Duration) -> String {
    if duration >= forever { return "forever" }
    let milliseconds = Int((duration.seconds * 1000).rounded())
    for (size, unit) in [(3_600_000, "h"), (60_000, "m")] where milliseconds > 60_000 {
      if milliseconds.isMultiple(of: size) { return "\(milliseconds / size)\(unit)" }
    }
    return milliseconds.isMultiple(of: 1000) ? "\(milliseconds / 1000)s" : "\(Double(milliseconds) / 1000)s"
  }

  private static func parse(_ text: String, reading units: [String: String]) -> Duration? {
    if text.trimmed.lowercased() == "forever" { return forever }
    guard let quantity = Measure(text), let unit = seconds(in: units[quantity.unit] ?? quantity.unit) else {
      return nil
    }
    return .seconds(min(quantity.number * unit, forever.seconds))
  }

  private static func seconds(in unit: String) -> Double? {
    switch unit {
    case "ms": 0.001
    case "", "s", "sec", "secs", "second", "seconds": 1
    case "m", "min", "mins", "minute", "minutes": 60
    case "h", "hr", "hrs", "hour", "hours": 3600
    case "d", "day", "days": 86_400
    case "w", "week", "weeks": 604_800
    case "mo", "month", "months": 30 * 86_400
    case "y", "yr", "year", "years": 365 * 86_400
    default: nil
    }
  }
}

extension StringProtocol {
  /// The text without white space at either end.
  package var trimmed: String {
    var text = Substring(self).drop(while: \.isWhitespace)
    while text.last?.isWhitespace == true { text.removeLast() }
    return String(text)
  }
}
