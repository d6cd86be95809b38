import Nearby
package import NearbyService
package import NearbySystem
import NearbyTerminal
package import NearbyTransfer

/// What `nearpeer trash` or `restore` is asked to do, checked for sense.
package struct UndoRequest: Sendable {
  package enum Action: Sendable {
    case list
    case empty(asks: Bool)
    /// With no time, as it was before its last change.
    case restore(at: Timestamp?, into: BytePath?)
  }

  package enum Place: Sendable {
    /// Nil is the receiver's folder.
    case here(BytePath?)
    /// The path is as it was sent.
    case receiver(Recipient, RelativePath)
  }

  package let action: Action
  package let place: Place
  package let options: Sender.Options
  /// How to save what is restored.
  package private(set) var inbox: Inbox.Options

  init(_ setup: Setup, restores: Bool) throws {
    let given = setup.options
    try given.refuseRemoteOperandOfUndo()
    let (path, receiver) = (given.operands.dropFirst().first, given.text(.undoFrom))
    try UsageError.checking([
      (path == [], "PATH is empty"),
      (given.bytes(.acceptInto) == [], "DIR is empty; give a folder, or leave it out"),
      (
        receiver != nil && path?.first == BytePath.separator,
        "with --from, PATH is as it was sent, such as photos/a.jpg; 'nearpeer trash --from PEER' lists them"
      ),
      (given.has(.empty) && receiver != nil, "a trash can be emptied only on its own machine"),
      (given.has(.surely) && !given.has(.empty), "--yes goes with --empty"),
      (
        given.has(.empty) && !given.has(.surely) && !setup.user.canAsk,
        "--empty deletes for good, and there is no terminal to ask on; add --yes"
      ),
    ])
    (options, inbox) = (setup.askingOptions, setup.inbox)
    inbox.expiresTrash = false
    if restores {
      let time = try given.text(.at).map { try Timestamp.moment(typedAs: $0, for: .at) }
      action = .restore(at: time, into: given.bytes(.acceptInto).map(BytePath.init))
    } else {
      action = given.has(.empty) ? .empty(asks: !given.has(.surely)) : .list
    }
    guard let receiver else {
      place = .here(path.map { BytePath($0).expandingHome() })
      return
    }
    do {
      place = .receiver(Recipient(receiver), try RelativePath(asTyped: path ?? []))
    } catch {
      throw UsageError("the PATH \(BytePath(path ?? [])) will not do: \(error); give it as it was sent")
    }
  }
}

extension Setup {
  /// The past of `path`, or else of the folder of the receiver that runs, or of one that would be started now.
  package func past(of path: BytePath?) async throws -> Past {
    if let path { return try Past(of: path.absolute, keptBy: inbox) }
    let running = Set(await receiverReports().compactMap(\.status.folder))
    guard running.count <= 1 else {
      throw UsageError(
        "receivers run in several folders; name one: \(running.sorted().joined(separator: ", "))")
    }
    let stored = options.has(.noConfig) ? nil : try settings.defaults(for: .nearrecv).bytes(.dir)
    let chosen = running.first.map { Array($0.utf8) } ?? stored
    return try await past(of: settings.backgroundFolder(given: chosen))
  }
}
