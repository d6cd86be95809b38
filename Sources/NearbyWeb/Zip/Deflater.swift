import CChunks
import Nearby
import NearbySystem

/// zlib's raw deflate, one stream for each file.
///
/// It tries a file's start, and only stores the rest if that hardly shrinks: compressing a photo or a
/// film would be slower than the network.
final class Deflater {
  private static let trialBytes: Int = 32 << 10

  /// zlib keeps pointers to this, so it must not move.
  private let stream: UnsafeMutablePointer<z_stream> = .allocate(capacity: 1)
  private let scratch: Buffer = Buffer(capacity: WebLimits.blockBytes)
  private var isOnTrial: Bool = false

  init() throws {
    stream.initialize(to: z_stream())
    guard cchunks_start_deflate(stream, Z_BEST_SPEED) == Z_OK else {
      throw NearbyError(.systemFailure, "zlib would not start")
    }
  }

  deinit {
    deflateEnd(stream)
    stream.deallocate()
  }

  static func checksum(of bytes: UnsafeRawBufferPointer, after earlier: UInt32) -> UInt32 {
    guard let start = bytes.baseAddress?.assumingMemoryBound(to: UInt8.self) else { return earlier }
    return UInt32(crc32(uLong(earlier), start, uInt(bytes.count)))
  }

  func begin(compressing: Bool) {
    deflateReset(stream)
    deflateParams(stream, compressing ? Z_BEST_SPEED : Z_NO_COMPRESSION, Z_DEFAULT_STRATEGY)
    isOnTrial = compressing
  }

  func append(_ bytes: UnsafeRawBufferPointer, to output: inout [UInt8]) {
    let trialLeft = Self.trialBytes - Int(stream.pointee.total_in)
    guard isOnTrial, bytes.count > trialLeft else { return run(bytes, flush: Z_NO_FLUSH, to: &output) }
    isOnTrial = false
    run(UnsafeRawBufferPointer(rebasing: bytes[..<trialLeft]), flush: Z_BLOCK, to: &output)
    if stream.pointee.total_out > Self.trialBytes * 9 / 10 {
      collect(into: &output) { deflateParams(stream, Z_NO_COMPRESSION, Z_DEFAULT_STRATEGY) }
    }
    run(UnsafeRawBufferPointer(rebasing: bytes[trialLeft...]), flush: Z_NO_FLUSH, to: &output)
  }

  func end(to output: inout [UInt8]) {
    run(UnsafeRawBufferPointer(start: nil, count: 0), flush: Z_FINISH, to: &output)
  }

  private func run(_ bytes: UnsafeRawBufferPointer, flush: Int32, to output: inout [UInt8]) {
    stream.pointee.next_in = UnsafeMutablePointer(
      mutating: bytes.baseAddress?.assumingMemoryBound(to: UInt8.self))
    stream.pointee.avail_in = uInt(bytes.count)
    repeat {
      collect(into: &output) { deflate(stream, flush) }
    } while stream.pointee.avail_out == 0 || stream.pointee.avail_in > 0
  }

  /// On a started stream zlib fails only for want of input or room, which the caller's loop sees to.
  private func collect(into output: inout [UInt8], _ call: () -> Int32) {
    stream.pointee.next_out = scratch.bytes.baseAddress?.assumingMemoryBound(to: UInt8.self)
    stream.pointee.avail_out = uInt(scratch.capacity)
    _ = call()
    output.append(
      contentsOf: scratch[0..<scratch.capacity - Int(stream.pointee.avail_out)].bindMemory(to: UInt8.self))
  }
}
