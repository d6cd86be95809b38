import NearbySystem

// Only these checked values reach NetworkManager from a peer.

/// A channel that needs no radar detection and overlaps no other. The order is that of preference.
enum WiFiChannel: UInt8, CaseIterable {
  case c36 = 36
  case c40 = 40
  case c44 = 44
  case c48 = 48
  case c149 = 149
  case c153 = 153
  case c157 = 157
  case c161 = 161
  case c6 = 6
  case c1 = 1
  case c11 = 11

  var is5GHz: Bool { rawValue > 14 }

  /// In MHz.
  var frequency: UInt32 { (is5GHz ? 5000 : 2407) + 5 * UInt32(rawValue) }
}

/// The one-off name and key of an access point. Both are spelt from random bytes, so a peer can name no other network.
struct WiFiCredentials: Equatable {
  private static let nameSize: Int = 4
  private static let size: Int = nameSize + 16

  let bytes: [UInt8]

  init() { bytes = .random(count: Self.size) }

  init(bytes: [UInt8]) throws(MalformedData) {
    guard bytes.count == Self.size else {
      throw MalformedData("a network's name and key have the wrong size")
    }
    self.bytes = bytes
  }

  var name: String { "nearby-" + bytes.prefix(Self.nameSize).hex }
  var passphrase: String { bytes.dropFirst(Self.nameSize).hex }
}

/// The hardware address of one Wi-Fi Direct device.
struct DirectAddress: Equatable, CustomStringConvertible {
  let bytes: [UInt8]

  init(bytes: [UInt8]) throws(MalformedData) {
    guard bytes.count == 6, bytes[0] & 1 == 0, bytes.contains(where: { $0 != 0 }) else {
      throw MalformedData("a Wi-Fi Direct address is not that of one device")
    }
    self.bytes = bytes
  }

  /// As NetworkManager writes it.
  var description: String { bytes.map { [$0].hex.uppercased() }.joined(separator: ":") }
}

/// What one end's radio is doing, and can do.
struct RadioReport: Equatable {
  /// The better for a direct link, the lower.
  enum Use: UInt64 {
    /// It has an access point up for another peer, which it will share.
    case hosting = 1
    case idle
    /// It is on a network, which its user may agree to leave.
    case mayLeaveNetwork
    case keepsNetwork
  }

  var use: Use
  var hostable: Set<WiFiChannel> = []
  var joinable: Set<WiFiChannel> = []
  /// Nil without Wi-Fi Direct.
  var directAddress: DirectAddress?
}
