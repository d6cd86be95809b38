import Nearby
import NearbySystem

/// Rules for the display names of devices.
package enum DeviceName {
  package static func isValid(_ name: String) -> Bool {
    !name.trimmed.isEmpty && name.utf8.count <= Peer.nameBytes
      && !name.unicodeScalars.contains { $0.properties.generalCategory == .control }
  }

  /// A valid name made from a host name, which may be empty or a byte too long.
  package static func fitting(_ hostName: String) -> String {
    var name = hostName
    while name.utf8.count > Peer.nameBytes { name.removeLast() }
    return isValid(name) ? name : "unnamed"
  }

  /// The first of `name-2`, `name-3` and so on that is not among `taken`.
  package static func numbered(_ name: String, besides taken: [String]) -> String {
    var number = 2
    while taken.contains(where: { matches($0, numbered(name, number)) }) { number += 1 }
    return numbered(name, number)
  }

  /// Whether `name` is what ``numbered(_:besides:)`` makes of `stem`.
  static func isNumbered(_ name: String, after stem: String) -> Bool {
    name.split(separator: "-").last.flatMap { UInt8($0) }.map { matches(name, numbered(stem, Int($0))) }
      ?? false
  }

  private static func numbered(_ name: String, _ number: Int) -> String {
    let suffix = "-\(number)"
    var stem = name
    while stem.utf8.count + suffix.utf8.count > Peer.nameBytes { stem.removeLast() }
    return stem + suffix
  }

  /// Whether a person would call two names the same, whatever their letter case or Unicode form.
  package static func matches(_ first: String, _ second: String) -> Bool {
    first == second || folded(first) == folded(second)
  }

  /// `String` already compares composed and decomposed forms as equal. Going through upper case
  /// first makes "ß" meet "SS".
  static func folded(_ name: String) -> String {
    String(String.UnicodeScalarView(name.trimmed.unicodeScalars.map(keyboardForm))).uppercased().lowercased()
  }

  /// The plain form of characters that phones and East Asian keyboards put in place of ASCII.
  private static func keyboardForm(of scalar: Unicode.Scalar) -> Unicode.Scalar {
    switch scalar.value {
    case 0x2018, 0x2019: "'"
    case 0xA0, 0x3000: " "
    case 0xFF01...0xFF5E: Unicode.Scalar(UInt8(scalar.value - 0xFEE0))
    default: scalar
    }
  }
}
