import CChunks
import Nearby
import NearbySystem

/// An XXH3-128 digest.
struct Digest: Hashable, Sendable {
  static let byteCount: Int = 16

  let high: UInt64
  let low: UInt64

  func write(to writer: inout ByteWriter) {
    writer.bigEndian(high)
    writer.bigEndian(low)
  }
}

extension Digest {
  init(from reader: inout ByteReader) throws {
    (high, low) = (try reader.bigEndian(), try reader.bigEndian())
  }

  fileprivate init(_ hash: XXH128_hash_t) { (high, low) = (hash.high64, hash.low64) }
}

/// Makes digests under one run's random secret.
///
/// XXH3 does not resist collisions by itself. With a fresh secret, nobody can prepare two files that share
/// a digest.
final class Digester {
  /// The size of XXH3's own default secret.
  static let secretBytes: Int = 192

  private let secret: Buffer = Buffer(capacity: secretBytes)
  private let state: OpaquePointer = XXH3_createState()

  init(secret: [UInt8]) {
    precondition(secret.count == Self.secretBytes)
    self.secret.bytes.copyBytes(from: secret)
  }

  deinit { XXH3_freeState(state) }

  func digest(of bytes: UnsafeRawBufferPointer) -> Digest {
    Digest(cchunks_hash(bytes.baseAddress, bytes.count, secret.bytes.baseAddress, secret.capacity))
  }

  /// TLS has vouched for the link, so a mismatch means a faulty machine and ends the transfer.
  func verify(
    _ bytes: UnsafeRawBufferPointer, against expected: Digest, of path: @autoclosure () -> RelativePath
  ) throws {
    guard digest(of: bytes) != expected else { return }
    throw NearbyError(
      .corruptData, "a chunk of '\(path())' was damaged on its way and was not stored; send it again")
  }

  /// Begins a digest of bytes that come in pieces.
  func begin() { XXH3_128bits_reset_withSecret(state, secret.bytes.baseAddress, secret.capacity) }

  func add(_ bytes: UnsafeRawBufferPointer) { cchunks_hash_update(state, bytes.baseAddress, bytes.count) }

  func end() -> Digest { Digest(XXH3_128bits_digest(state)) }
}
