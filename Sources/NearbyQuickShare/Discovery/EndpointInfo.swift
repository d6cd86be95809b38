import NearbyService
import NearbySystem

/// What tells one run of a device from another: four letters or digits.
enum EndpointID {
  static func random() -> [UInt8] {
    let alphabet = Array("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789".utf8)
    return (0..<4).map { _ in alphabet[.random(in: alphabet.indices)] }
  }
}

/// A device's account of itself, in its announcement and in its request to connect.
struct EndpointInfo: Equatable, Sendable {
  private static let laptop: UInt8 = 3
  private static let namelessBit: UInt8 = 0x10

  /// Nil for one that hides it, as phones may even when they are open to everyone.
  var name: String?
  /// What a phone that has scanned a QR code answers with.
  private(set) var scanProof: [UInt8]?
  private var deviceType: UInt8 = Self.laptop

  /// This machine's.
  init(name: String) { self.name = name }

  init(_ bytes: [UInt8]) throws {
    guard bytes.count <= QuickShareLimits.endpointInfoBytes else {
      throw MalformedData("its name is too long")
    }
    try ByteReader.reading(bytes) { reader in
      let first = try reader.byte()
      guard first >> 5 <= 1 else { throw MalformedData("it is of a later version") }
      deviceType = first >> 1 & 7
      _ = try reader.raw(16)
      if first & Self.namelessBit == 0, !reader.isAtEnd {
        name = DeviceName.fitting(String(decoding: try reader.raw(Int(reader.byte())), as: UTF8.self))
      }
      while let type = try? reader.byte(), let count = try? reader.byte(),
        let value = try? reader.raw(Int(count))
      {
        if type == 1 { scanProof = Array(value) }
      }
    }
  }

  /// Whether it is a phone, a tablet or a foldable.
  var isHandheld: Bool { [1, 2, 5].contains(deviceType) }

  var shownName: String { name ?? (isHandheld ? "Unnamed phone" : "Unnamed device") }

  /// The random bytes stand where an account's key would.
  var encoded: [UInt8] {
    let written = name.map { [UInt8($0.utf8.count)] + $0.utf8 }
    return [deviceType << 1 | (written == nil ? Self.namelessBit : 0)] + .random(count: 16) + (written ?? [])
  }
}
