import Nearby
import NearbySystem
import NearbyTransfer

/// The paths that `--files-from` lists below the one PATH, or else the working directory.
struct PathList: Sendable {
  private let file: BytePath
  private let root: BytePath
  private let isNULSeparated: Bool

  /// Nil without that option.
  init?(_ options: OptionValues) throws(UsageError) {
    guard let name = options.bytes(.filesFrom) else { return nil }
    (file, isNULSeparated) = (BytePath(name), options.has(.nulSeparated))
    root = options.operands.first.map(BytePath.init) ?? "."
    guard OptionValues.kind(of: root.bytes) == .folder else {
      throw UsageError(
        "with --files-from, the PATH is the folder that the list starts from; '\(root)' is none")
    }
  }

  func tree(input: StandardInput) async throws -> Source.Tree {
    var tree = Source.Tree(LocalPath(raw: root))
    tree.isSpread = true
    do {
      let limit = FileLimits.pathListBytes
      let list =
        try await file == "-"
        ? input.readToEnd(limit: limit) : Descriptor(reading: file).readToEnd(limit: limit)
      guard list.count <= limit else { throw SystemError("read", .fileTooLarge) }
      tree.selection = try Selection(list: list, isNULSeparated: isNULSeparated, below: root)
    } catch let error where !(error is CancellationError) {
      let advice: [NearbyError.Code?: String] = [
        .listHoldsNULs: "; if they separate the paths, add -0",
        .outsideListedFolder: "; list paths from a folder that holds them all, and give that as the PATH",
      ]
      let reason = "\(error)\(advice[(error as? NearbyError)?.code] ?? "")"
      throw NearbyError(.unreadableSource, "the list '\(file)' given to --files-from will not do: \(reason)")
    }
    return tree
  }
}
