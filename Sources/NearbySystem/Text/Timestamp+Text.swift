import Glibc

extension Timestamp {
  /// Reads `2024-05-01T12:30:00.25+02:00`. A time without a zone is taken to be in UTC.
  package init?(rfc3339 text: String) {
    var rest = Array(text.uppercased().utf8)[...]
    func skip(_ marks: String) -> UInt8? { marks.utf8.contains { $0 == rest.first } ? rest.popFirst() : nil }
    func digits() -> [Int32] {
      let run = rest.prefix { $0 >= 48 && $0 <= 57 }
      rest = rest.dropFirst(run.count)
      return run.map { Int32($0) - 48 }
    }
    func number(_ range: ClosedRange<Int32>, width: Int = 2, then marks: String? = nil) -> Int32? {
      let run = digits()
      guard run.count == width, marks.map({ skip($0) != nil }) ?? true else { return nil }
      let value = run.reduce(0) { $0 * 10 + $1 }
      return range.contains(value) ? value : nil
    }
    guard let year = number(0...9999, width: 4, then: "-"), let month = number(1...12, then: "-"),
      let day = number(1...31, then: "T "), let hour = number(0...23, then: ":"),
      let minute = number(0...59, then: ":"), let second = number(0...60)
    else { return nil }
    let fraction = (skip(".") == nil ? [] : digits()) + [Int32](repeating: 0, count: 9)
    var offset: Int32 = 0
    if let sign = skip("+-Z"), sign != UInt8(ascii: "Z") {
      guard let hours = number(0...23, then: ":"), let minutes = number(0...59) else { return nil }
      offset = (hours * 60 + minutes) * (sign == UInt8(ascii: "-") ? -60 : 60)
    }
    guard rest.isEmpty else { return nil }
    var parts = tm()
    (parts.tm_year, parts.tm_mon, parts.tm_mday) = (year - 1900, month - 1, day)
    (parts.tm_hour, parts.tm_min, parts.tm_sec) = (hour, minute, second)
    self.init(
      seconds: Int64(timegm(&parts)) - Int64(offset),
      nanoseconds: UInt32(fraction.prefix(9).reduce(0) { $0 * 10 + $1 }))
  }

  /// In UTC, to the nanosecond. Nil outside the years 1 to 9999.
  package var rfc3339: String? {
    var (time, parts) = (time_t(clamping: seconds), tm())
    guard gmtime_r(&time, &parts) != nil, (-1899...8099).contains(parts.tm_year) else { return nil }
    func padded(_ value: Int32, _ width: Int = 2) -> String {
      String(repeating: "0", count: width - String(value).count) + String(value)
    }
    let day = "\(padded(parts.tm_year + 1900, 4))-\(padded(parts.tm_mon + 1))-\(padded(parts.tm_mday))"
    let clock = "\(padded(parts.tm_hour)):\(padded(parts.tm_min)):\(padded(parts.tm_sec))"
    return "\(day)T\(clock).\(padded(Int32(nanoseconds), 9))Z"
  }
}
