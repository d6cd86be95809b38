import Nearby
package import NearbySystem
package import NearbyTransfer

/// Brings back a file or folder of this machine: into a folder, or in its place.
package struct LocalRestore: Sendable {
  package let restoration: Restoration
  /// The folder below which its results name their files.
  package let folder: BytePath
  /// Where it goes back in place: the sender whose next transfer would undo that, and the path by which it
  /// can get the copy, if that was its own.
  package private(set) var rival: (id: String, path: BytePath?)?

  private var options: OutgoingTransfer.Options = OutgoingTransfer.Options()

  /// - Throws: `NearbyError` with the code `notInTrash`, or `UsageError` for a folder that still stands.
  package init(of past: Past, at time: Timestamp?, into chosen: BytePath?) async throws {
    let path = past.path
    restoration = try await withOwnThread(named: "nearby-walk") {
      try Restoration(of: past, shownAs: path.description, at: time, asArchive: true)
    }
    if let chosen {
      folder = chosen
      return
    }
    guard try ignoring(.notAFolder, from: { try Folder.current.status(of: path)?.kind }) != .folder else {
      throw UsageError(
        "'\(path)' is a folder that is still there; say where its earlier state goes, with --dir DIR")
    }
    let end = restoration.state.tenancies.lazy.compactMap(\.end).first { $0.inbox != nil }
    let above = path.parent.components
    // What it replaces belongs in the trash that it came from.
    folder =
      end?.inbox.flatMap { above.starts(with: $0.components) ? $0 : nil }
      ?? sequence(first: path.parent, next: { $0 == "/" ? nil : $0.parent }).first {
        (try? Folder.current.status(of: $0.appending(FileName.trashFolder))) != nil
      } ?? path.parent
    let inner = try above.dropFirst(folder.components.count).map { try FileName(bytes: $0.bytes) }
    options.folder = inner.isEmpty ? nil : RelativePath(components: inner)
    (options.intent, options.features) = (.mirror, [.force, .backup])
    let sent = RelativePath(components: inner).raw.appending(path.lastComponent ?? "")
    rival = end?.sender.map { ($0, end?.tookOwnCopy == true ? sent : nil) }
  }

  package var offer: Offer { OutgoingTransfer.offer(of: restoration.source, options: options) }

  package func run(with settings: Inbox.Options, onEvent: @escaping @Sendable (TransferEvent) -> Void)
    async throws -> TransferSummary
  {
    try await Inbox(LocalPath(raw: folder), options: settings)
      .copy(restoration.source, options: options, onEvent: onEvent)
  }
}
