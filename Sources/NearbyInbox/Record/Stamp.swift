import CChunks
import NearbyFiles
import NearbySystem

/// What the inbox remembers of a file that it has verified: digests of both ends' inode, size, mtime and ctime.
///
/// Each is checked against the file before it counts, so a stale one costs a read and nothing else.
struct Stamp: Hashable, Sendable {
  /// The sender's half.
  struct Original: Hashable, Sendable {
    /// Without the ctime, so it is the same wherever the file is moved. 0 when the sender has no stamps.
    let identity: UInt64
    /// With the ctime, and with what was kept of the file. 0 proves nothing.
    let proof: UInt64

    /// Whether the file is surely as it was when `earlier` was taken.
    func isProven(by earlier: Original) -> Bool { proof != 0 && self == earlier }
  }

  let name: FileName
  /// The receiver's half.
  let copy: UInt64
  let original: Original

  static func copy(_ status: FileStatus) -> UInt64 {
    digest(
      status.identity.inode, status.size, status.modified.wrappingNanoseconds,
      status.changed.wrappingNanoseconds)
  }

  fileprivate static func digest(_ a: UInt64, _ b: UInt64, _ c: UInt64, _ d: UInt64) -> UInt64 {
    withUnsafeBytes(of: (a.littleEndian, b.littleEndian, c.littleEndian, d.littleEndian)) {
      XXH3_64bits($0.baseAddress, $0.count)
    }
  }
}

extension Stamp.Original {
  init(of version: FileVersion?) {
    guard let version else {
      self.init(identity: 0, proof: 0)
      return
    }
    let identity = Stamp.digest(version.inode, version.size, version.modified.wrappingNanoseconds, 0)
    self.init(
      identity: identity,
      proof: version.changed.map { Stamp.digest(identity, $0, version.isArchived ? 1 : 0, 0) } ?? 0)
  }
}

/// A row is a digest of the rest, then for each file its name's length, its name, and three numbers.
extension Stamp {
  /// What a file takes of a row, at least.
  private static let leastBytes: Int = 26

  static func row(of stamps: some Sequence<Stamp>) -> [UInt8] {
    var body = ByteWriter()
    for stamp in stamps {
      body.byte(UInt8(stamp.name.bytes.count))
      body.raw(stamp.name.bytes)
      for number in [stamp.copy, stamp.original.identity, stamp.original.proof] { body.bigEndian(number) }
    }
    return sealed(body.bytes)
  }

  static func sealed(_ body: [UInt8]) -> [UInt8] {
    ByteWriter { $0.bigEndian(XXH3_64bits(body, body.count)) }.bytes + body
  }

  /// Passes each file of a row to `visit`, with its name lent and unchecked. A damaged row has none.
  static func read(row: [UInt8], _ visit: (UnsafeRawBufferPointer, _ copy: UInt64, Original) -> Void) {
    try? ByteReader.reading(row) { reader in
      guard try reader.bigEndian(UInt64.self) == XXH3_64bits(reader.rest.baseAddress, reader.rest.count)
      else { return }
      while !reader.isAtEnd {
        let name = try reader.raw(Int(try reader.byte()))
        visit(
          name, try reader.bigEndian(),
          Original(identity: try reader.bigEndian(), proof: try reader.bigEndian()))
      }
    }
  }

  /// The sender's halves, by the receiver's. The latest counts.
  static func originals(inRows rows: [[UInt8]]) -> [UInt64: Original] {
    var originals = [UInt64: Original](minimumCapacity: rows.reduce(0) { $0 + $1.count } / leastBytes)
    for row in rows { read(row: row) { _, copy, original in originals[copy] = original } }
    return originals
  }

  static func all(inRow row: [UInt8]) -> [Stamp] {
    var stamps: [Stamp] = []
    read(row: row) { name, copy, original in
      if let name = try? FileName(bytes: Array(name)) {
        stamps.append(Stamp(name: name, copy: copy, original: original))
      }
    }
    return stamps
  }
}
