import Nearby
import NearbyDBus
import NearbySystem

/// All that a peer broadcasts: the service data under its service type's UUID. It holds no name and no ID.
struct Advertisement: Hashable, Sendable {
  private static let version: UInt8 = 1
  /// Those that are not assigned to other services.
  private static let freePSMs: ClosedRange<UInt16> = 0x80...0xFF

  /// Where it listens.
  let psm: UInt16
  /// Random, and new whenever a probe would learn something else.
  let token: UInt32

  init(psm: UInt16, token: UInt32 = .random(in: .min ... .max)) {
    self.psm = psm
    self.token = token
  }

  /// Further bytes are a later version's, and are ignored.
  init(decoding bytes: [UInt8]) throws {
    self = try ByteReader.reading(bytes) { reader in
      guard try reader.byte() == Self.version else { throw MalformedData("it is of another version") }
      return try Advertisement(psm: UInt16(reader.byte()), token: reader.bigEndian())
    }
    guard Self.freePSMs.contains(psm) else { throw MalformedData("it names another service's PSM") }
  }

  var encoded: [UInt8] {
    ByteWriter { writer in
      writer.raw([Self.version, UInt8(truncatingIfNeeded: psm)])
      writer.bigEndian(token)
    }.bytes
  }

  /// As BlueZ writes it. Each service type has its own, so that browsers probe no other programs.
  static func uuid(for type: ServiceType) throws -> String {
    let digest = try OpenSSL.sha256(Array("nearby-bluetooth \(type.name)".utf8))
    return [0..<4, 4..<6, 6..<8, 8..<10, 10..<16].map { digest[$0].hex }.joined(separator: "-")
  }

  /// Those of BlueZ's `LEAdvertisement1`.
  func properties(under uuid: String) -> [String: BusValue] {
    [
      "Type": .string("peripheral"), "Discoverable": .bool(true),
      "ServiceData": .properties([uuid: .bytes(encoded)]),
    ]
  }
}
