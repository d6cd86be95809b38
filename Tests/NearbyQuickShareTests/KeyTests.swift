import Nearby
import NearbySystem
import Testing

@testable import NearbyQuickShare

@Suite struct KeyTests {
  /// The ECDH result of the private keys 1 and 379, which begins with a zero.
  private let secret = [UInt8](hex: "005543894af3d00ed7d740abdbd75c96b06877b787db5f70eea78b90a8d7c00a")!

  private var keys: SessionKeys {
    get throws { try SessionKeys(secret: secret, transcript: Array("m1m2".utf8)) }
  }

  @Test func theKeysAndThePINAreTheKnownOnes() throws {
    let keys = try keys
    #expect(keys.pin.digits == "5640")
    let all = [keys.client.cipher, keys.client.signing, keys.server.cipher, keys.server.signing]
    #expect(all.map { $0.prefix(4).hex } == ["078a9b8d", "aab9335e", "60875b2a", "81475fac"])
  }

  @Test func aQRCodesKeysAreTheKnownOnes() throws {
    let code = try QuickShareCode(key: [0, 0, 2] + [UInt8](0..<32))
    #expect([code.token, code.nameKey].map { $0.prefix(4).hex } == ["1fe0f81c", "de3643eb"])
    #expect(
      code.url == "https://quickshare.google/qrcode#key=AAACAAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8")
  }

  @Test func bothEndsOfAHandshakeAgreeUnlessTheCommitmentIsBroken() throws {
    let client = try Handshake.Client()
    let server = try Handshake.Server(answering: client.opening)
    let (ours, theirs) = (try client.keys(after: server.reply), try server.keys(after: client.finish))
    #expect(ours.pin == theirs.pin && ours.server.cipher == theirs.server.cipher)
    #expect(throws: MalformedData.self) { try server.keys(after: Handshake.Client().finish) }
  }

  @Test(arguments: [([0x80], 33), ([0x7F], 32), ([0, 0x80], 32), ([0, 0, 1], 30)] as [([UInt8], Int)])
  func aCoordinateIsSignedAndAsShortAsThatAllows(start: [UInt8], count: Int) throws {
    let coordinate = start + [UInt8](repeating: 7, count: 32 - start.count)
    let point = CurvePoint(x: coordinate, y: coordinate)
    try Handshake.encode(point).readingMessage { key in
      let (written, read) = (try key.part(2).part(1).bytes, try Handshake.decode(key))
      #expect(written.count == count && read == point)
    }
  }

  @Test(arguments: 0...33)
  func aChunkOfAnyLengthOpensOnceAndOnlyUnchanged(count: Int) throws {
    let body = [UInt8].random(count: count)
    let buffer = Buffer(capacity: 1024)
    var sealed: [UInt8] = []
    try body.withUnsafeBytes { bytes in
      var used = 0
      let chunk = Chunk(header: PayloadHeader(id: -1, kind: .file, size: 99), offset: 5, body: bytes)
      try Envelope(.sealing, with: keys.client).seal(.chunk(chunk)) {
        used = $0
        return buffer[0..<$0]
      }
      sealed = Array(buffer[0..<used])
    }
    let opener = try Envelope(.opening, with: keys.client)
    func open(_ frame: [UInt8]) throws -> [UInt8]? {
      var frame = frame
      return try frame.withUnsafeMutableBytes {
        if case .chunk(let chunk) = try opener.open($0) { Array(chunk.body) } else { nil }
      }
    }
    for index in sealed.indices {
      var changed = sealed
      changed[index] ^= 1
      #expect(throws: MalformedData.self) { try open(changed) }
    }
    #expect(try open(sealed) == body)
    #expect(throws: MalformedData("a frame is repeated or missing")) { try open(sealed) }
  }
}
