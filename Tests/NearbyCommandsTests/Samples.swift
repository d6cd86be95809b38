import Nearby
import Testing

@testable import NearbyFrontEnd

/// An ID whose every byte is `byte`.
func deviceID(_ byte: UInt8) -> DeviceID { DeviceID(bytes: Array(repeating: byte, count: 32))! }

func address(_ host: UInt8) -> PeerAddress { PeerAddress(host: "10.0.0.\(host)", port: 24816)! }

let repository: String = "/" + #filePath.split(separator: "/").dropLast(3).joined(separator: "/")

extension OptionTable: CustomTestStringConvertible {
  public var testDescription: String { command }
}
