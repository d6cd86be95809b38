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
