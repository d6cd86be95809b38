import NearbySystem

/// Sizes, rates, times and counts as people read them, the same in every locale.
public enum Quantity {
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
    if seconds < 9.95 { return NumberText.decimal(seconds, places: 1) + "s" }
    return wholeDuration(Int(seconds.rounded()))
  }

  /// A number of things, for a noun whose plural adds an "s": `1 file`, `20,000 files`.
  public static func count(_ number: some BinaryInteger, _ noun: String) -> String {
    NumberText.count(number, noun)
  }

  /// Part of a size, in the unit of the whole: `0.21/4.29 GB`.
  static func bytes(_ done: UInt64, of total: UInt64) -> String {
    let scale = NumberText.SizeScale(for: Double(total))
    return "\(scale.digits(Double(done)))/\(scale.digits(Double(total))) \(scale.unit)"
  }

  static func wholeDuration(_ seconds: Int) -> String {
    let (minutes, hours) = (seconds / 60, seconds / 3600)
    if minutes == 0 { return "\(seconds)s" }
    if hours == 0 { return "\(minutes)m \(NumberText.zeroPadded(seconds % 60, to: 2))s" }
    if hours < 24 { return "\(hours)h \(NumberText.zeroPadded(minutes % 60, to: 2))m" }
    return "\(hours / 24)d \(NumberText.zeroPadded(hours % 24, to: 2))h"
  }

  private static func size(_ size: Double) -> String {
    NumberText.bytes(clamped(size, to: Double(UInt64.max)))
  }

  private static func clamped(_ value: Double, to limit: Double) -> Double {
    value > 0 ? min(value, limit) : 0
  }
}
