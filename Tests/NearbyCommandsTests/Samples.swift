import Nearby
import Testing

@testable import NearbyCommands

/// An ID whose every byte is `byte`.
func deviceID(_ byte: UInt8) -> DeviceID { DeviceID(bytes: Array(repeating: byte, count: 32))! }

func address(_ host: UInt8) -> PeerAddress { PeerAddress(host: "10.0.0.\(host)", port: 24816)! }

func listed(_ name: String, id: UInt8, instance: UInt64 = 0, at host: UInt8) -> DiscoveredPeer {
  DiscoveredPeer(
    peer: Peer(id: deviceID(id), instance: instance, name: name), info: [:], addresses: [address(host)])
}

let repository: String = "/" + #filePath.split(separator: "/").dropLast(3).joined(separator: "/")

extension OptionTable: CustomTestStringConvertible {
  public var testDescription: String { command }
}
