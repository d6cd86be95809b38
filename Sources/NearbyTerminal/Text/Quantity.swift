/// Sizes, rates, times and counts as people read them, the same in every locale.
public enum Quantity {
  private static let units: [String] = ["B", "kB", "MB", "GB", "TB", "PB", "EB"]

  /// A size in decimal units, to three digits: `512 B`, `1.50 kB`, `537 MB`.
  public static func bytes(_ count: some BinaryInteger) -> String {
    size(Double(count))
  }

  /// A speed: `98.2 MB/s`.
  public static func rate(_ bytesPerSecond: Double) -> String {
    size(bytesPerSecond) + "/s"
  }

  /// A length of time: `12ms`, `3.4s`, `42s`, `3m 05s`, `2h 10m`, `3d 04h`.
  public static func duration(seconds: Double) -> String {
    let seconds = clamped(seconds, to: 1e9)
    if seconds < 0.9995 { return "\(Int((seconds * 1000).rounded()))ms" }
    if seconds < 9.95 { return decimal(seconds, places: 1) + "s" }
    return wholeDuration(Int(seconds.rounded()))
  }

  /// A number of things, for a noun whose plural adds an "s": `1 file`, `20,000 files`.
  public static func count(_ number: some BinaryInteger, _ noun: String) -> String {
    "\(grouped(number)) \(noun)\(number == 1 ? "" : "s")"
  }

  /// Part of a size, in the unit of the whole: `0.21/4.29 GB`.
  static func bytes(_ done: UInt64, of total: UInt64) -> String {
    let scale = Scale(for: Double(total))
    return "\(scale.digits(Double(done)))/\(scale.digits(Double(total))) \(scale.unit)"
  }

  static func wholeDuration(_ seconds: Int) -> String {
    let (minutes, hours) = (seconds / 60, seconds / 3600)
    if minutes == 0 { return "\(seconds)s" }
    if hours == 0 { return "\(minutes)m \(zeroPadded(seconds % 60, to: 2))s" }
    if hours < 24 { return "\(hours)h \(zeroPadded(minutes % 60, to: 2))m" }
    return "\(hours / 24)d \(zeroPadded(hours % 24, to: 2))h"
  }

  static func grouped(_ number: some BinaryInteger) -> String {
    number < 1000 ? String(number) : grouped(number / 1000) + "," + zeroPadded(Int(number % 1000), to: 3)
  }

  /// The unit and the number of decimal places that show a size to three digits.
  private struct Scale {
    private var power: Int = 0
    private var divisor: Double = 1
    private var places: Int = 0

    init(for size: Double) {
      while size / divisor >= 999.5 { (power, divisor) = (power + 1, divisor * 1000) }
      if power > 0, size / divisor < 99.95 { places = size / divisor < 9.995 ? 2 : 1 }
    }

    var unit: String { units[power] }

    func digits(_ size: Double) -> String { decimal(size / divisor, places: places) }
  }

  private static func size(_ size: Double) -> String {
    let size = clamped(size, to: Double(UInt64.max))
    let scale = Scale(for: size)
    return "\(scale.digits(size)) \(scale.unit)"
  }

  private static func clamped(_ value: Double, to limit: Double) -> Double {
    value > 0 ? min(value, limit) : 0
  }

  private static func decimal(_ value: Double, places: Int) -> String {
    let factor = [1, 10, 100][places]
    let scaled = Int((value * Double(factor)).rounded())
    return places == 0 ? String(scaled) : "\(scaled / factor).\(zeroPadded(scaled % factor, to: places))"
  }

  private static func zeroPadded(_ number: Int, to digits: Int) -> String {
    let text = String(number)
    return String(repeating: "0", count: max(0, digits - text.count)) + text
  }
}
