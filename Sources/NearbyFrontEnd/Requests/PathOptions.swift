import Nearby
import NearbySystem
import NearbyTransfer

extension Source.Tree {
  /// The paths that `--files-from` lists below the one PATH, or else the working directory. Nil without it.
  static func listed(by options: OptionValues, input: StandardInput) async throws -> Source.Tree? {
    guard let file = options.bytes(.filesFrom).map(BytePath.init) else { return nil }
    let root = options.operands.first.map(BytePath.init) ?? "."
    guard (try? Folder.current.status(of: root, followingLink: true))?.kind == .folder else {
      throw UsageError(
        "with --files-from, the PATH is the folder that the list starts from; '\(root)' is none")
    }
    var tree = Source.Tree(LocalPath(raw: root))
    tree.isSpread = true
    do {
      let limit = FileLimits.pathListBytes
      let list =
        try await file == "-"
        ? input.readToEnd(limit: limit) : Descriptor(reading: file).readToEnd(limit: limit)
      guard list.count <= limit else { throw SystemError("read", .fileTooLarge) }
      tree.selection = try Selection(list: list, isNULSeparated: options.has(.nulSeparated), below: root)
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
