import NearbySystem

/// Reads the receiver's own files in chunks, through one buffer, to compare them with a sender's list.
struct ChunkReader {
  let digester: Digester
  private let buffer: Buffer = Buffer(capacity: FileLimits.blockBytes)

  init(digester: Digester) { self.digester = digester }

  /// Whether `file` holds `chunk` at `offset`. Zeros pass for a hole, and a hole for zeros. A file that
  /// cannot be read holds nothing.
  func file(_ file: OpenCopy, holds chunk: Chunk, at offset: UInt64) -> Bool {
    let end = offset + chunk.length
    guard end <= file.size else { return false }
    if chunk.digest != nil {
      digester.begin()
      return (try? read(offset..<end, of: file, use: digester.add)) == true && digester.end() == chunk.digest
    }
    var position = offset
    while position < end {
      let data = file.runs.first(in: position..<end)
      var isZero = true
      let isWhole = try? read(data, of: file) { isZero = isZero && $0.allSatisfy { $0 == 0 } }
      guard isWhole == true, isZero else { return false }
      position = data.upperBound
    }
    return true
  }

  /// Cuts `file` as a sender cuts a file of `senderSize`, and returns where each chunk begins.
  func offsets(in file: OpenCopy, senderSize: UInt64, progress: (UInt64) -> Void) throws -> [Digest: UInt64] {
    var lister = ChunkLister(fileSize: senderSize, digester: digester)
    var offsets: [Digest: UInt64] = [:]
    var position: UInt64 = 0
    while position < file.size, offsets.count < TransferLimits.listedChunks {
      let data = file.file.data(from: position, size: file.size)
      var start = data.lowerBound
      var chunks: [Chunk] = []
      func index() {
        for chunk in chunks where offsets.count < TransferLimits.listedChunks {
          if let digest = chunk.digest { offsets[digest] = start }
          start += chunk.length
        }
        chunks.removeAll(keepingCapacity: true)
      }
      _ = try read(data, of: file) { bytes in
        lister.add(bytes, to: &chunks)
        index()
        progress(UInt64(bytes.count))
      }
      lister.endChunk(in: &chunks)
      index()
      position = data.upperBound
    }
    return offsets
  }

  /// Returns false when the range could not be read to its end.
  private func read(
    _ range: Range<UInt64>, of file: OpenCopy, use: (UnsafeRawBufferPointer) throws -> Void
  ) throws -> Bool {
    var position = range.lowerBound
    while position < range.upperBound {
      try Task.checkCancellation()
      let piece = buffer[0..<Int(min(UInt64(buffer.capacity), range.upperBound - position))]
      guard (try? file.file.read(into: piece, at: position)) == piece.count else { return false }
      try use(UnsafeRawBufferPointer(piece))
      position += UInt64(piece.count)
    }
    return true
  }
}
