package import NearbySystem

/// What is mounted where, as this process sees it at one time.
package struct MountTable: Sendable {
  /// Those of `/proc/self/mountinfo`.
  private let lines: Set<ArraySlice<UInt8>>

  package init(mountinfo: [UInt8]) { lines = Set(mountinfo.split(separator: UInt8(ascii: "\n"))) }

  /// It blocks, but touches no disk.
  package static var current: MountTable {
    MountTable(mountinfo: (try? SmallFile("/proc/self/mountinfo").read()) ?? [])
  }

  package var points: [BytePath] { lines.map(Self.point) }

  /// Whether a mount has come, gone or changed above or below one of the absolute `paths`.
  package func differs(from earlier: MountTable, around paths: some Collection<BytePath>) -> Bool {
    lines.symmetricDifference(earlier.lines).lazy.map(Self.point).contains { point in
      paths.contains { point.holds($0) || $0.holds(point) }
    }
  }

  /// The fifth field, in which a backslash and three octal digits stand for a byte.
  private static func point(in line: ArraySlice<UInt8>) -> BytePath {
    let field = line.split(separator: UInt8(ascii: " ")).dropFirst(4).first ?? []
    let pieces = field.split(separator: UInt8(ascii: "\\"), omittingEmptySubsequences: false)
    return BytePath(
      pieces.dropFirst().reduce(Array(pieces[0])) { bytes, piece in
        bytes + [piece.prefix(3).reduce(0) { $0 << 3 | $1 & 7 }] + piece.dropFirst(3)
      })
  }
}
