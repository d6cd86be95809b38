import CChunks
import Nearby
import NearbySystem

final class ZstdCompressor: Compressor {
  private let context: OpaquePointer
  private var frameLevel: Int32?

  init() throws {
    guard let context = ZSTD_createCCtx() else { throw NearbyError(.systemFailure, "zstd is out of memory") }
    self.context = context
  }

  deinit { ZSTD_freeCCtx(context) }

  func compress(
    _ block: UnsafeRawBufferPointer, level: Int32, endingFrame: Bool,
    into output: UnsafeMutableRawBufferPointer
  ) throws -> Int {
    var sink = ZSTD_outBuffer(dst: output.baseAddress, size: output.count, pos: 0)
    if level != frameLevel {
      // Parameters hold for a whole frame.
      if frameLevel != nil { try run(UnsafeRawBufferPointer(start: nil, count: 0), ZSTD_e_end, into: &sink) }
      ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level)
      // The fast levels keep their own small windows, which stay in the CPU's cache.
      ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, level >= 3 ? TransferLimits.compressionWindowLog : 0)
    }
    try run(block, endingFrame ? ZSTD_e_end : ZSTD_e_flush, into: &sink)
    frameLevel = endingFrame ? nil : level
    return sink.pos
  }

  private func run(
    _ bytes: UnsafeRawBufferPointer, _ directive: ZSTD_EndDirective, into sink: inout ZSTD_outBuffer
  ) throws {
    var source = ZSTD_inBuffer(src: bytes.baseAddress, size: bytes.count, pos: 0)
    let unflushed = ZSTD_compressStream2(context, &sink, &source, directive)
    guard unflushed == 0 else {
      throw NearbyError(.systemFailure, "zstd failed: \(String(cString: ZSTD_getErrorName(unflushed)))")
    }
  }
}

final class ZstdDecompressor: Decompressor {
  private let context: OpaquePointer

  init() throws {
    guard let context = ZSTD_createDCtx() else { throw NearbyError(.systemFailure, "zstd is out of memory") }
    self.context = context
    ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, TransferLimits.compressionWindowLog)
  }

  deinit { ZSTD_freeDCtx(context) }

  func decompress(_ block: UnsafeRawBufferPointer, into output: UnsafeMutableRawBufferPointer) throws -> Int {
    var source = ZSTD_inBuffer(src: block.baseAddress, size: block.count, pos: 0)
    var sink = ZSTD_outBuffer(dst: output.baseAddress, size: output.count, pos: 0)
    // zstd returns at the end of each frame, and a block may hold the end of one and the start of the next.
    while source.pos < source.size, sink.pos < sink.size {
      let result = ZSTD_decompressStream(context, &sink, &source)
      guard ZSTD_isError(result) == 0 else {
        throw MalformedData("a zstd block is damaged: \(String(cString: ZSTD_getErrorName(result)))")
      }
    }
    return sink.pos
  }
}
