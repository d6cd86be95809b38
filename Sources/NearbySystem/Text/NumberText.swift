/// Numbers as people read them, the same in every locale, for a terminal or a page.
package enum NumberText {
  /// The unit and the number of decimal places that show a size to three digits.
  package struct SizeScale {
    private static let units: [String] = ["B", "kB", "MB", "GB", "TB", "PB", "EB"]

    private var power: Int = 0
    private var divisor: Double = 1
    private var places: Int = 0

    package init(for size: Double) {
      while size / divisor >= 999.5 { (power, divisor) = (power + 1, divisor * 1000) }
      if power > 0, size / divisor < 99.95 { places = size / divisor < 9.995 ? 2 : 1 }
    }

    package var unit: String { Self.units[power] }

    package func digits(_ size: Double) -> String { decimal(size / divisor, places: places) }
  }

  /// As in `1.50 kB`. `size` lies between 0 and `UInt64.max`.
  package static func bytes(_ size: Double) -> String {
    let scale = SizeScale(for: size)
    return "\(scale.digits(size)) \(scale.unit)"
  }

  /// As in `20,000 files`.
  package static func count(_ number: some BinaryInteger, _ noun: String) -> String {
    "\(grouped(number)) \(noun)\(number == 1 ? "" : "s")"
  }

  package static func grouped(_ number: some BinaryInteger) -> String {
    number < 1000 ? String(number) : grouped(number / 1000) + "," + zeroPadded(Int(number % 1000), to: 3)
  }

  /// With up to two `places`.
  package static func decimal(_ value: Double, places: Int) -> String {
    let factor = [1, 10, 100][places]
    let scaled = Int((value * Double(factor)).rounded())
    return places == 0 ? String(scaled) : "\(scaled / factor).\(zeroPadded(scaled % factor, to: places))"
  }

  package static func zeroPadded(_ number: Int, to digits: Int) -> String {
    let text = String(number)
    return String(repeating: "0", count: max(0, digits - text.count)) + text
  }
}
