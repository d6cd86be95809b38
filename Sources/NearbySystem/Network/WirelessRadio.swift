import CNetlink
import Glibc

/// What the kernel tells anyone of the Wi-Fi radio behind an interface, and NetworkManager does not.
package struct WirelessRadio: Sendable {
  /// The frequencies, in MHz, on which it may join a network here, and those on which it may start one.
  package private(set) var joinable: Set<UInt32> = []
  package private(set) var hostable: Set<UInt32> = []
  /// That of the network that it is on, if any.
  package let frequency: UInt32?
  /// The address by which Wi-Fi Direct peers know it.
  package let directAddress: [UInt8]

  /// Nil if the interface is no radio's.
  package init?(interface: String) throws(SystemError) {
    let kernel = try RoutingSocket(protocol: NETLINK_GENERIC)
    let families = try kernel.list(Generic.controller, matching: Generic(command: Generic.getFamily))
    guard
      let id = families.first(where: { $0.attributes[Generic.familyName] == Array("nl80211\0".utf8) })?
        .attributes[Generic.familyID]?.withUnsafeBytes({ Int($0.loadUnaligned(as: UInt16.self)) })
    else { return nil }
    let interfaces = try kernel.list(id, matching: Generic(command: NL80211.getInterface))
    guard let own = interfaces.first(where: { $0.attributes[NL80211.name] == Array("\(interface)\0".utf8) })
    else { return nil }
    let radio = own.number(NL80211.radio)
    frequency = own.number(NL80211.ownFrequency).map(UInt32.init(truncatingIfNeeded:))
    // A driver with no separate device for Wi-Fi Direct uses the interface's own address.
    let device = interfaces.first {
      $0.number(NL80211.radio) == radio && $0.number(NL80211.type) == NL80211.p2pDevice
    }
    directAddress = (device ?? own).attributes[NL80211.address] ?? []

    let parts = try kernel.list(id, matching: Generic(command: NL80211.getRadio), flag: NL80211.splitDump)
    let bands = parts.filter { $0.number(NL80211.radio) == radio }.flatMap {
      nested($0.attributes[NL80211.bands]).values
    }
    for channel in bands.flatMap({ nested(nested($0)[NL80211.channels]).values }).map(nested) {
      guard channel[NL80211.disabled] == nil,
        let frequency = channel[NL80211.frequency]?.withUnsafeBytes({ $0.loadUnaligned(as: UInt32.self) })
      else { continue }
      joinable.insert(frequency)
      if channel[NL80211.noInitiating] == nil, channel[NL80211.radar] == nil { hostable.insert(frequency) }
    }
  }
}

private func nested(_ value: [UInt8]?) -> [Int: [UInt8]] {
  value?.withUnsafeBytes(RoutingSocket.attributes) ?? [:]
}

/// The header of generic netlink, and its numbers from `<linux/genetlink.h>`.
private struct Generic: BitwiseCopyable {
  static let controller: Int = 0x10
  static let getFamily: UInt8 = 3
  static let familyID: Int = 1
  static let familyName: Int = 2

  var command: UInt8
  var version: UInt8 = 1
  var reserved: UInt16 = 0
}

/// From `<linux/nl80211.h>`.
private enum NL80211 {
  static let getRadio: UInt8 = 1
  static let getInterface: UInt8 = 5

  static let radio: Int = 1
  static let name: Int = 4
  static let type: Int = 5
  static let address: Int = 6
  static let bands: Int = 22
  static let ownFrequency: Int = 38
  static let splitDump: UInt16 = 174
  static let p2pDevice: UInt32 = 10

  /// Within a band, and then within one of its channels.
  static let channels: Int = 1
  static let frequency: Int = 1
  static let disabled: Int = 2
  static let noInitiating: Int = 3
  static let radar: Int = 5
}
