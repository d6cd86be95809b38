/// HTML. Its literals are markup, and whatever is interpolated into them stays text.
struct Markup: ExpressibleByStringInterpolation, Sendable {
  struct StringInterpolation: StringInterpolationProtocol {
    fileprivate var bytes: [UInt8] = []

    init(literalCapacity: Int, interpolationCount: Int) {}

    mutating func appendLiteral(_ literal: String) { bytes += literal.utf8 }

    mutating func appendInterpolation(_ markup: Markup) { bytes += markup.bytes }

    /// Safe in an element and in a quoted attribute.
    mutating func appendInterpolation(text: String) {
      for byte in text.utf8 {
        if "&<>\"'\r".utf8.contains(byte) { bytes += "&#\(byte);".utf8 } else { bytes.append(byte) }
      }
    }

    /// A file's or a device's name. Characters that would hide or reorder part of it are spelled out.
    mutating func appendInterpolation(name: String) {
      let visible = name.unicodeScalars.map { scalar in
        let isHidden = scalar.properties.generalCategory == .control || scalar.properties.isBidiControl
        return isHidden ? "\\u{\(String(scalar.value, radix: 16, uppercase: true))}" : String(scalar)
      }
      appendInterpolation(text: visible.joined())
    }
  }

  private(set) var bytes: [UInt8]

  init(stringLiteral markup: String) { bytes = Array(markup.utf8) }

  init(stringInterpolation: StringInterpolation) { bytes = stringInterpolation.bytes }

  init(joining parts: some Sequence<Markup>) { bytes = parts.flatMap(\.bytes) }

  /// One of our own files, with each `{{slot}}` filled. What fills a slot is not looked at again.
  init(template: [UInt8], _ slots: [String: Markup]) {
    bytes = []
    var rest = template[...]
    while let open = rest.firstRange(of: "{{".utf8),
      let close = rest[open.upperBound...].firstRange(of: "}}".utf8)
    {
      bytes += rest[..<open.lowerBound]
      bytes += slots[String(decoding: rest[open.upperBound..<close.lowerBound], as: UTF8.self)]?.bytes ?? []
      rest = rest[close.upperBound...]
    }
    bytes += rest
  }
}
