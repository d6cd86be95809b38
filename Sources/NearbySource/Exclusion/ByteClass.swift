import NearbyFiles

/// The bytes that one position of a name may hold: a literal, `?` or `[...]`.
struct ByteClass: ItemPattern {
  var ranges: [ClosedRange<UInt8>] = []
  var isNegated: Bool = false

  static let any: ByteClass = ByteClass(isNegated: true)

  func matches(_ byte: UInt8) -> Bool {
    ranges.contains { $0.contains(byte) } != isNegated
  }

  /// The members of `[:name:]`, which are ASCII in every locale.
  static func ranges(named name: String) -> [ClosedRange<UInt8>]? {
    let (digits, upper, lower): (ClosedRange<UInt8>, ClosedRange<UInt8>, ClosedRange<UInt8>) = (
      0x30...0x39, 0x41...0x5A, 0x61...0x7A
    )
    switch name {
    case "alnum": return [digits, upper, lower]
    case "alpha": return [upper, lower]
    case "blank": return [0x09...0x09, 0x20...0x20]
    case "cntrl": return [0x00...0x1F, 0x7F...0x7F]
    case "digit": return [digits]
    case "graph": return [0x21...0x7E]
    case "lower": return [lower]
    case "print": return [0x20...0x7E]
    case "punct": return [0x21...0x2F, 0x3A...0x40, 0x5B...0x60, 0x7B...0x7E]
    case "space": return [0x09...0x0A, 0x0D...0x0D, 0x20...0x20]
    case "upper": return [upper]
    case "xdigit": return [digits, 0x41...0x46, 0x61...0x66]
    default: return nil
    }
  }
}
