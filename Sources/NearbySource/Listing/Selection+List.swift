package import NearbyFiles
package import NearbySystem

extension Selection {
  /// Reads a list of paths below the folder `root`, one on each line or each before a NUL. It blocks.
  ///
  /// - Throws: `NearbyError` with the code `invalidArgument`, `listHoldsNULs` or `outsideListedFolder`, which names the
  ///   first entry that will not do.
  package init(list: [UInt8], isNULSeparated: Bool, below root: BytePath) throws {
    self.init()
    let isUTF16 = list.starts(with: [0xFF, 0xFE]) || list.starts(with: [0xFE, 0xFF])
    guard isNULSeparated || isUTF16 || !list.contains(0) else {
      throw NearbyError(.listHoldsNULs, "it holds NUL bytes")
    }
    let entries =
      isNULSeparated ? list.split(separator: 0).map(Array.init) : TextFile(decoding: list).lines.map(\.bytes)
    let spellings = [root, try? root.resolved()].compactMap {
      $0?.isAbsolute == true ? $0.map(Self.names) : nil
    }
    for entry in entries where isNULSeparated || !entry.allSatisfy({ " \t".utf8.contains($0) }) {
      insert(try Self.path(of: BytePath(entry), below: spellings).components)
    }
    guard !isEmpty else { throw NearbyError(.invalidArgument, "it lists no path") }
  }

  private static func names(in path: BytePath) -> [BytePath] { path.components.filter { $0 != "." } }

  /// `roots` are the absolute spellings of the folder.
  private static func path(of entry: BytePath, below roots: [[BytePath]]) throws -> RelativePath {
    var path = names(in: entry)
    guard !path.contains("..") else { throw NearbyError(.outsideListedFolder, "'\(entry)' has '..' in it") }
    if entry.isAbsolute {
      // A shell's $PWD may lead to the folder through links.
      func depthThroughLinks() -> Int? {
        path.indices.first { depth in
          (try? path[...depth].reduce(BytePath("/")) { $0.appending($1) }.resolved().components) == roots.last
        }.map { $0 + 1 }
      }
      guard let depth = roots.first(where: { path.starts(with: $0) })?.count ?? depthThroughLinks() else {
        throw NearbyError(
          .outsideListedFolder, "'\(entry)' lies outside the folder that the list starts from")
      }
      path.removeFirst(depth)
    }
    guard path.count < FileLimits.pathDepth else {
      throw NearbyError(.invalidArgument, "'\(entry)' is too many folders deep")
    }
    return RelativePath(components: try path.map { try FileName(bytes: $0.bytes) })
  }
}

extension NearbyError.Code {
  package static let listHoldsNULs: Self = Self(rawValue: "list_holds_nuls")
  package static let outsideListedFolder: Self = Self(rawValue: "outside_listed_folder")
}
