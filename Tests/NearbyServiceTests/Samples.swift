import Nearby

@testable import NearbyService

/// An ID whose every byte is `byte`.
func deviceID(_ byte: UInt8) -> DeviceID { DeviceID(bytes: Array(repeating: byte, count: 32))! }

func address(_ host: UInt8) -> PeerAddress { PeerAddress(host: "10.0.0.\(host)", port: 24816)! }

func listed(_ name: String, id: UInt8, instance: UInt64 = 0, at host: UInt8) -> RemoteDevice {
  RemoteDevice(Peer(id: deviceID(id), instance: instance, name: name), at: [address(host)])
}

extension ProtocolName {
  /// A protocol that, like LocalSend, may show no key and cannot tell programs apart.
  static let other = ProtocolName(rawValue: "other")
}

func phone(_ name: String, id: UInt8?, at host: UInt8 = 1) -> RemoteDevice {
  RemoteDevice(name: name, id: id.map(deviceID), protocolName: .other, addresses: [address(host)])
}

extension KnownDevices {
  /// Notes a receiver that was found by its name.
  mutating func remember(
    _ id: DeviceID, named name: String, at address: PeerAddress, by way: ProtocolName = .nearby
  ) {
    let device = RemoteDevice(name: name, id: id, protocolName: way, addresses: [address])
    remember(device, as: .receiver, writtenAs: nil)
  }
}
