import CChunks
import Nearby
import NearbySystem

/// A `z_stream`, at the fixed address that zlib needs.
private typealias ZlibStream = UnsafeMutablePointer<z_stream>

extension ZlibStream {
  fileprivate static func started(by start: (ZlibStream) -> Int32) throws -> ZlibStream {
    let stream = ZlibStream.allocate(capacity: 1)
    stream.initialize(to: z_stream())
    guard start(stream) == Z_OK else {
      stream.deallocate()
      throw NearbyError(.systemFailure, "zlib is out of memory")
    }
    return stream
  }

  fileprivate func read(from input: UnsafeRawBufferPointer) {
    pointee.next_in = UnsafeMutablePointer<UInt8>(
      mutating: input.baseAddress?.assumingMemoryBound(to: UInt8.self))
    pointee.avail_in = uInt(input.count)
  }

  fileprivate func write(to output: UnsafeMutableRawBufferPointer) {
    pointee.next_out = output.baseAddress?.assumingMemoryBound(to: UInt8.self)
    pointee.avail_out = uInt(output.count)
  }
}

final class DeflateCompressor: Compressor {
  private let stream: ZlibStream

  init() throws { stream = try .started { cchunks_start_deflate($0, 1) } }

  deinit {
    deflateEnd(stream)
    stream.deallocate()
  }

  func compress(
    _ block: UnsafeRawBufferPointer, level: Int32, endingFrame: Bool,
    into output: UnsafeMutableRawBufferPointer
  ) throws -> Int {
    stream.write(to: output)
    deflateParams(stream, level, Z_DEFAULT_STRATEGY)
    stream.read(from: block)
    guard deflate(stream, Z_SYNC_FLUSH) == Z_OK, stream.pointee.avail_out > 0 else {
      throw NearbyError(.systemFailure, "zlib failed to compress")
    }
    return output.count - Int(stream.pointee.avail_out)
  }
}

final class DeflateDecompressor: Decompressor {
  private let stream: ZlibStream

  init() throws { stream = try .started(by: cchunks_start_inflate) }

  deinit {
    inflateEnd(stream)
    stream.deallocate()
  }

  func decompress(_ block: UnsafeRawBufferPointer, into output: UnsafeMutableRawBufferPointer) throws -> Int {
    stream.read(from: block)
    stream.write(to: output)
    guard inflate(stream, Z_SYNC_FLUSH) == Z_OK else { throw MalformedData("a deflate block is damaged") }
    return output.count - Int(stream.pointee.avail_out)
  }
}
