import NearbySystem

/// The counters that have been seen lately, so that no datagram is taken twice.
struct ReplayWindow {
  private var highest: UInt64 = 0
  /// Bit n stands for `highest - n`.
  private var seen: UInt64 = 0

  /// Whether `counter` is new. One that is 64 or more behind cannot be told, and is refused.
  mutating func admit(_ counter: UInt64) -> Bool {
    if counter > highest {
      seen <<= counter - highest
      highest = counter
    }
    let bit: UInt64 = 1 << (highest - counter)
    defer { seen |= bit }
    return bit != 0 && seen & bit == 0
  }
}

/// Seals and opens the datagrams of one link, with no I/O: route (8 bytes), counter (8), sealed message.
struct DatagramChannel {
  static let exporterLabel: String = "EXPORTER-nearby-datagrams"
  /// A key and a route for what the dialer sends, then the same for the listener.
  static let secretSize: Int = 2 * (DatagramCipher.keySize + routeSize)
  private static let routeSize: Int = 8

  /// What the peer's datagrams start with.
  let incomingRoute: [UInt8]
  private let outgoingRoute: [UInt8]
  private let sealer: DatagramCipher
  private let opener: DatagramCipher
  private var counter: UInt64 = 0
  private var replays: ReplayWindow = ReplayWindow()

  init(secret: [UInt8], role: LinkRole) throws {
    let halves = (secret.prefix(secret.count / 2), secret.suffix(secret.count / 2))
    let (own, theirs) = role == .dialer ? halves : (halves.1, halves.0)
    sealer = try DatagramCipher(key: Array(own.prefix(DatagramCipher.keySize)))
    opener = try DatagramCipher(key: Array(theirs.prefix(DatagramCipher.keySize)))
    outgoingRoute = Array(own.suffix(Self.routeSize))
    incomingRoute = Array(theirs.suffix(Self.routeSize))
  }

  static func route(of datagram: UnsafeRawBufferPointer) -> [UInt8] { Array(datagram.prefix(routeSize)) }

  mutating func seal(_ message: [UInt8]) throws -> [UInt8] {
    counter += 1
    let sealed = try sealer.seal(message, counter: counter)
    return outgoingRoute + withUnsafeBytes(of: counter.bigEndian, Array.init) + sealed
  }

  /// Nil for a datagram that is forged, damaged or replayed. Only a true one moves the replay window.
  mutating func open(_ datagram: UnsafeRawBufferPointer) -> MessageBody? {
    var reader = ByteReader(datagram)
    guard let route = try? reader.raw(Self.routeSize), route.elementsEqual(incomingRoute),
      let counter = try? reader.bigEndian(UInt64.self),
      let plain = opener.open(reader.bytes, counter: counter),
      replays.admit(counter)
    else { return nil }
    return try? MessageBody(decoding: plain)
  }
}
