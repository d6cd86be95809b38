package import NearbyFiles

extension Source {
  /// A top-level item that can be read only once, such as standard input or a named pipe.
  package struct Stream: Sendable {
    /// Puts the next bytes in the buffer and returns their count, or 0 at the end.
    package typealias Reader = @Sendable (UnsafeMutableRawBufferPointer) async throws -> Int

    /// Its place in the manifest.
    package let index: Int
    package let name: FileName
    /// The exact length, if it is known.
    package var size: UInt64?
    package var read: Reader
  }

  /// The streams, in the order in which a transfer reads them: each to its end before the next.
  package var streams: [Stream] {
    manifest.details.compactMap { index, detail in
      guard case .content(let content as StreamContent, let size, _) = detail else { return nil }
      return Stream(index: index, name: manifest.name(at: index), size: size, read: content.readNext)
    }.sorted { $0.index < $1.index }
  }

  /// A copy with the readers and sizes of `streams`, which are changed elements of ``streams``.
  ///
  /// Nothing is walked again, and a transfer of the copy confirms the files of this source.
  package func replacing(_ streams: [Stream]) throws -> Source {
    var copy = self
    for stream in streams {
      try copy.manifest.replaceContent(
        at: stream.index, with: StreamContent(read: stream.read), size: stream.size)
    }
    return copy
  }
}
