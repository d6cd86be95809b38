import Nearby
import NearbySystem

/// What a handshake yields.
struct SessionKeys: Sendable {
  /// The keys with which one role sends.
  struct Pair: Sendable {
    let cipher: [UInt8]
    let signing: [UInt8]
  }

  let client: Pair
  let server: Pair
  let pin: ComparisonCode

  /// `transcript` is the first two messages of the handshake.
  init(secret: [UInt8], transcript: [UInt8]) throws {
    let shared = try OpenSSL.sha256(secret)
    let auth = try Primitives.derive(from: shared, salt: Array("UKEY2 v1 auth".utf8), info: transcript)
    let next = try Primitives.derive(from: shared, salt: Array("UKEY2 v1 next".utf8), info: transcript)
    func derive(_ key: [UInt8], _ salt: String, _ info: String) throws -> [UInt8] {
      try Primitives.derive(from: key, salt: OpenSSL.sha256(Array(salt.utf8)), info: Array(info.utf8))
    }
    func pair(of role: String) throws -> Pair {
      let key = try derive(next, "D2D", role)
      return Pair(
        cipher: try derive(key, "SecureMessage", "ENC:2"), signing: try derive(key, "SecureMessage", "SIG:1"))
    }
    (client, server) = (try pair(of: "client"), try pair(of: "server"))
    var (hash, factor) = (0, 1)
    for byte in auth {
      (hash, factor) = ((hash + Int(Int8(bitPattern: byte)) * factor) % 9973, factor * 31 % 9973)
    }
    pin = ComparisonCode(UInt64(hash.magnitude), length: 4)
  }
}

/// The messages of UKEY2. Neither end does any I/O.
enum Handshake {
  /// Why the first message is refused, which its sender is told.
  struct Alert: Error {
    let type: Int
    let reason: String

    var encoded: [UInt8] { message(1) { $0.add(1, type) } }
  }

  /// It commits to its key before it sees the server's, so that neither can steer the PIN.
  struct Client {
    let opening: [UInt8]
    let finish: [UInt8]
    private let key: EphemeralKey

    init() throws {
      let key = try EphemeralKey()
      (self.key, finish) = (key, message(4) { $0.add(1, encode(key.point)) })
      let commitment = try Primitives.sha512(finish)
      opening = message(2) {
        $0.add(1, 1)
        $0.add(2, [UInt8].random(count: 32))
        $0.add(3) {
          $0.add(1, cipher)
          $0.add(2, commitment)
        }
        $0.add(4, nextProtocol)
      }
    }

    func keys(after reply: [UInt8]) throws -> SessionKeys {
      let point = try reading(reply, as: 3) { body in
        guard try body.integer(1) == 1, try body.part(2).raw.count == 32, try body.integer(3) == cipher else {
          throw MalformedData("it chose a handshake that was not offered")
        }
        return try decode(body.part(4))
      }
      return try SessionKeys(secret: key.secret(with: point), transcript: opening + reply)
    }
  }

  struct Server {
    let reply: [UInt8]
    private let opening: [UInt8]
    private let commitment: [UInt8]
    private let key: EphemeralKey

    /// - Throws: ``Alert``, or `MalformedData`.
    init(answering opening: [UInt8]) throws {
      commitment = try reading(opening, as: 2) { body in
        guard try body.integer(1) == 1 else { throw Alert(type: 100, reason: "version") }
        guard try body.part(2).raw.count == 32 else { throw Alert(type: 101, reason: "nonce") }
        guard try body.part(4).text == nextProtocol else { throw Alert(type: 103, reason: "encryption") }
        var commitment: [UInt8]?
        try body.forEach(3) { if try $0.integer(1) == cipher { commitment = try $0.part(2).bytes } }
        guard let commitment else { throw Alert(type: 102, reason: "cipher") }
        return commitment
      }
      let key = try EphemeralKey()
      (self.opening, self.key) = (opening, key)
      reply = message(3) {
        $0.add(1, 1)
        $0.add(2, [UInt8].random(count: 32))
        $0.add(3, cipher)
        $0.add(4, encode(key.point))
      }
    }

    func keys(after finish: [UInt8]) throws -> SessionKeys {
      guard Primitives.areEqual(try Primitives.sha512(finish), commitment) else {
        throw MalformedData("its key is not the one that it committed to")
      }
      return try SessionKeys(secret: key.secret(with: point(inFinish: finish)), transcript: opening + reply)
    }
  }

  /// P-256 with SHA-512.
  private static let cipher: Int64 = 100
  private static let nextProtocol: String = "AES_256_CBC-HMAC_SHA256"

  static func point(inFinish finish: [UInt8]) throws -> CurvePoint {
    try reading(finish, as: 4) { try decode($0.part(1)) }
  }

  /// Coordinates are signed, and as short as that allows.
  static func encode(_ point: CurvePoint) -> [UInt8] {
    func signed(_ coordinate: [UInt8]) -> [UInt8] {
      let digits = coordinate.drop { $0 == 0 }
      return (digits.first ?? 0x80 >= 0x80 ? [0] : []) + digits
    }
    return ProtoWriter { key in
      key.add(1, 1)
      key.add(2) {
        $0.add(1, signed(point.x))
        $0.add(2, signed(point.y))
      }
    }.bytes
  }

  static func decode(_ key: ProtoReader) throws -> CurvePoint {
    guard try key.integer(1) == 1 else { throw MalformedData("its key is not of P-256") }
    func coordinate(_ field: UInt64) throws -> [UInt8] {
      let written = try key.part(2).part(field).raw
      let digits = written.drop { $0 == 0 }
      guard (1...33).contains(written.count), digits.count <= 32 else {
        throw MalformedData("its key has the wrong size")
      }
      return [UInt8](repeating: 0, count: 32 - digits.count) + digits
    }
    return CurvePoint(x: try coordinate(1), y: try coordinate(2))
  }

  private static func message(_ type: Int, _ body: (inout ProtoWriter) -> Void) -> [UInt8] {
    ProtoWriter {
      $0.add(1, type)
      $0.add(2, body)
    }.bytes
  }

  private static func reading<Value>(_ bytes: [UInt8], as type: Int64, _ read: (ProtoReader) throws -> Value)
    throws -> Value
  {
    try bytes.readingMessage { message in
      guard try message.integer(1) == type else {
        throw MalformedData("it refused the handshake, or sent a frame out of its turn")
      }
      return try read(message.part(2))
    }
  }
}
