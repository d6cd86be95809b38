import COpenSSL
import Nearby
import NearbySystem

/// Encrypts, signs and numbers the frames of one direction, or undoes that. It does no I/O.
///
/// A chunk's bytes are encrypted from where they were read, and decrypted where they were received.
final class Envelope {
  enum Direction: Int32 { case opening, sealing }

  private static let blockBytes: Int = 16

  private let context: OpaquePointer
  private let signingKey: [UInt8]
  private var lastNumber: Int64 = 0

  init(_ direction: Direction, with keys: SessionKeys.Pair) throws {
    try OpenSSL.start()
    (context, signingKey) = (try OpenSSL.made(EVP_CIPHER_CTX_new()), keys.signing)
    try OpenSSL.require(
      EVP_CipherInit_ex(context, EVP_aes_256_cbc(), nil, keys.cipher, nil, direction.rawValue))
  }

  deinit { EVP_CIPHER_CTX_free(context) }

  /// Writes the sealed frame to the space that `room` gives, which has exactly the size asked for.
  func seal(_ frame: OfflineFrame, into room: (Int) -> UnsafeMutableRawBufferPointer) throws {
    lastNumber += 1
    let (head, tail) = (frame.encoded, frame.tail)
    let before = ProtoWriter { $0.add(1, head.bytes, thenTail: tail.count) }.bytes
    let after = ProtoWriter { $0.add(2, lastNumber) }.bytes
    let bodyCount = ((before.count + tail.count + after.count) / Self.blockBytes + 1) * Self.blockBytes
    let iv = [UInt8].random(count: Self.blockBytes)
    let signedHead = ProtoWriter { signed in
      signed.add(1) {
        $0.add(1, 1)
        $0.add(2, 2)
        $0.add(5, iv)
        $0.add(6, [0x08, 0x0D, 0x10, 0x01])
      }
      signed.add(2, [], thenTail: bodyCount)
    }.bytes
    let start = ProtoWriter { $0.add(1, signedHead, thenTail: bodyCount) }.bytes
    let signatureHead = ProtoWriter { $0.add(2, [], thenTail: 32) }.bytes
    let sealed = room(start.count + bodyCount + signatureHead.count + 32)
    sealed.copyBytes(from: start)
    try before.withUnsafeBytes { before in
      try after.withUnsafeBytes { after in
        _ = try transform([before, tail, after], under: iv, into: sealed.part(from: start.count))
      }
    }
    let signed = sealed.part(from: start.count - signedHead.count, upTo: signedHead.count + bodyCount)
    let signature = try Primitives.signature(of: UnsafeRawBufferPointer(signed), key: signingKey)
    sealed.part(from: start.count + bodyCount).copyBytes(from: signatureHead + signature)
  }

  /// Verifies `sealed`, and then decrypts it in place. A chunk in the frame borrows from it.
  func open(_ sealed: UnsafeMutableRawBufferPointer) throws -> OfflineFrame {
    let message = ProtoReader(UnsafeRawBufferPointer(sealed))
    let signed = try message.part(1)
    guard !signed.raw.isEmpty,
      Primitives.areEqual(
        try Primitives.signature(of: signed.raw, key: signingKey), try message.part(2).bytes)
    else { throw MalformedData("a frame is not signed with the session's key") }
    let (header, body) = (try signed.part(1), try signed.part(2).raw)
    let iv = try header.part(5).bytes
    guard try header.integer(1) == 1, try header.integer(2) == 2, iv.count == Self.blockBytes, !body.isEmpty,
      let count = try transform([body], under: iv, into: UnsafeMutableRawBufferPointer(mutating: body))
    else { throw MalformedData("a frame cannot be decrypted") }
    let numbered = ProtoReader(body.part(from: 0, upTo: count))
    lastNumber += 1
    guard try numbered.integer(2) == lastNumber else { throw MalformedData("a frame is repeated or missing") }
    return try OfflineFrame(numbered.part(1))
  }

  /// Returns how many bytes came out, or nil for bad padding.
  private func transform(
    _ pieces: [UnsafeRawBufferPointer], under iv: [UInt8], into output: UnsafeMutableRawBufferPointer
  ) throws -> Int? {
    guard let start = output.baseAddress?.assumingMemoryBound(to: UInt8.self) else { return nil }
    try OpenSSL.require(EVP_CipherInit_ex(context, nil, nil, nil, iv, -1))
    var (done, count) = (0, Int32(0))
    for piece in pieces where !piece.isEmpty {
      let input = piece.baseAddress?.assumingMemoryBound(to: UInt8.self)
      try OpenSSL.require(EVP_CipherUpdate(context, start + done, &count, input, Int32(piece.count)))
      done += Int(count)
    }
    guard EVP_CipherFinal_ex(context, start + done, &count) == 1 else {
      ERR_clear_error()
      return nil
    }
    return done + Int(count)
  }
}
