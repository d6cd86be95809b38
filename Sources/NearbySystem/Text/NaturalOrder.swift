/// A name as a key that sorts the way people expect: in any ASCII letter case, and `IMG_2` before `IMG_10`.
///
/// Make each key once, and sort by those.
package struct NaturalOrder: Comparable, Sendable {
  private var key: [UInt8] = []

  package init(_ name: some Collection<UInt8>) {
    let digits = UInt8(ascii: "0")...UInt8(ascii: "9")
    var rest = name[...]
    while let first = rest.first {
      let run = rest.prefix(while: digits.contains)
      if run.isEmpty {
        key.append((UInt8(ascii: "A")...UInt8(ascii: "Z")).contains(first) ? first + 32 : first)
      } else {
        // Of two numbers, the longer is the larger.
        let number = run.drop { $0 == digits.lowerBound }
        key += [digits.lowerBound, UInt8(clamping: number.count)] + number
      }
      rest = rest.dropFirst(max(1, run.count))
    }
    // Names that differ only in case or in leading zeros keep a fixed order.
    key += [0] + name
  }

  package static func < (left: Self, right: Self) -> Bool { left.key.lexicographicallyPrecedes(right.key) }
}
