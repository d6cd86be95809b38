import NearbySystem

/// Cuts one member's messages into scripts, which are its own, and pieces, which hold only file contents. It does no I/O.
///
/// All contents are laid end to end and divided into cells, and a piece is what the member is sent of one cell. So
/// members that need the same get the same pieces, however their messages differ.
struct PieceCutter {
  struct Cut: Equatable {
    /// Any number of: a varint count, so many bytes, and a varint count of the piece's bytes that follow them.
    let script: [UInt8]
    let piece: [UInt8]
    let cell: UInt64
  }

  private static let cellBytes: UInt64 = UInt64(RelayLimits.pieceBytes)

  /// Where each entry's contents begin.
  private let starts: [UInt64]
  private var position: UInt64 = 0
  private var cell: UInt64 = 0
  private var script: ByteWriter = ByteWriter()
  /// What has come since the last contents, and is not yet in the script.
  private var literal: [UInt8] = []
  private var piece: [UInt8] = []
  private var cuts: [Cut] = []

  init(starts: [UInt64]) { self.starts = starts }

  static func starts(ofSizes sizes: some Sequence<UInt64>) -> [UInt64] {
    var end: UInt64 = 0
    return sizes.map { exchange(&end, with: end &+ $0 &+ RelayLimits.entryWeight) }
  }

  /// Takes whole messages, and returns the cuts that they complete.
  mutating func add(_ block: UnsafeRawBufferPointer) throws -> [Cut] {
    var (reader, taken) = (ByteReader(block), 0)
    while !reader.isAtEnd {
      let header = try MessageHeader(from: &reader)
      var payload = ByteReader(try reader.raw(header.length))
      switch SenderMessage.Kind(rawValue: header.type) {
      case .file: position = starts[try payload.count(upTo: starts.count - 1)]
      case .hole, .reuse: position &+= try payload.size()
      case .data:
        _ = try payload.raw(Digest.byteCount)
        let end = block.count - reader.rest.count
        add(literal: block.part(from: taken, upTo: end - payload.rest.count - taken))
        add(contents: payload.rest)
        taken = end
      default: break
      }
    }
    add(literal: block.part(from: taken))
    return exchange(&cuts, with: [])
  }

  /// Returns all that is held back for the rest of its cell.
  mutating func flush() -> [Cut] {
    cut()
    return exchange(&cuts, with: [])
  }

  private mutating func add(literal bytes: UnsafeRawBufferPointer) {
    var rest = bytes
    while !rest.isEmpty {
      let room = RelayLimits.scriptBytes - script.bytes.count - literal.count
      let part = rest.part(from: 0, upTo: max(room, 0))
      literal.append(contentsOf: part)
      rest = rest.part(from: part.count)
      if !rest.isEmpty { cut() }
    }
  }

  private mutating func add(contents bytes: UnsafeRawBufferPointer) {
    var rest = bytes
    while !rest.isEmpty {
      let part = rest.part(from: 0, upTo: Int(Self.cellBytes - position % Self.cellBytes))
      // A file that is sent anew comes to the same cell again.
      let isOther = position / Self.cellBytes != cell || piece.count + part.count > RelayLimits.pieceBytes
      if isOther && !piece.isEmpty || script.bytes.count >= RelayLimits.scriptBytes { cut() }
      cell = position / Self.cellBytes
      endLiteral(before: part.count)
      piece.append(contentsOf: part)
      position &+= UInt64(part.count)
      rest = rest.part(from: part.count)
      if position.isMultiple(of: Self.cellBytes) { cut() }
    }
  }

  private mutating func endLiteral(before count: Int) {
    script.varint(UInt64(literal.count))
    script.raw(literal)
    script.varint(UInt64(count))
    literal.removeAll(keepingCapacity: true)
  }

  private mutating func cut() {
    if !literal.isEmpty { endLiteral(before: 0) }
    guard !script.bytes.isEmpty else { return }
    cuts.append(
      Cut(script: exchange(&script, with: ByteWriter()).bytes, piece: exchange(&piece, with: []), cell: cell))
  }
}
