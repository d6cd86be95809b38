import Nearby
package import NearbyService
package import NearbySystem

/// The background receiver's settings that a window shows and changes.
package struct ReceiverSettings: Equatable, Sendable {
  /// A further kind of sender that it can take.
  package enum Way: CaseIterable, Sendable {
    case localSend, quickShare

    fileprivate var option: Option {
      switch self {
      case .localSend: .localSend
      case .quickShare: .quickShare
      }
    }
  }

  package enum Change: Equatable, Sendable {
    case name(String)
    case folder(BytePath)
    case way(Way, isOn: Bool)
  }

  package var name: String
  package var folder: BytePath
  package var ways: Set<Way> = []
  /// What a receiver that started now would take over.
  package var visibility: Receiver.Visibility = .everyone

  package init(name: String, folder: BytePath) { (self.name, self.folder) = (name, folder) }

  /// - Throws: What the receiver would stop with, such as a mistake in `config`.
  package init(in settings: SettingsFolder, for user: any User) async throws {
    let setup = Setup(try settings.completing(OptionValues(), for: .nearrecv), in: settings, for: user)
    self.init(name: setup.name, folder: settings.backgroundFolder(given: setup.options.bytes(.dir)))
    ways = Set(Way.allCases.filter { setup.options.has($0.option) })
    let stored = try await StoredVisibility.load(from: settings)
    visibility = stored.interval(at: .now)?.visibility ?? stored.lasting ?? .everyone
  }
}

extension SettingsFolder {
  /// Writes a setting into `config`, or into the file that it is a link to. It blocks.
  package func store(_ change: ReceiverSettings.Change) throws {
    let name = path.appending("config")
    let file = SmallFile(try ignoring(.notFound) { try name.resolved() } ?? name)
    var edit = ConfigEdit(try file.read() ?? [])
    switch change {
    case .name(let name):
      guard DeviceName.isValid(name.trimmed) else {
        throw UsageError("a name needs 1 to \(Peer.nameBytes) bytes, and no control characters")
      }
      try edit.set(.name, to: name.trimmed, isShared: true)
    case .folder(let folder):
      guard let text = String(validating: abbreviating(folder).bytes, as: UTF8.self) else {
        throw UsageError("the path '\(folder)' is not UTF-8; rename that folder, or choose another")
      }
      guard (try? Folder.current.openFolder(folder, followingLink: true).checkWritable()) != nil else {
        throw UsageError("you cannot save in '\(folder)'; choose another folder")
      }
      try edit.set(.dir, to: text)
    case .way(let way, let isOn):
      try edit.set(way.option, to: isOn ? "yes" : "no")
    }
    let permissions = try Folder.current.status(of: file.path)?.permissions
    try file.replace(with: edit.contents)
    if let permissions { try Folder.current.setPermissions(of: file.path, to: permissions) }
  }

  /// With `~` for the home folder.
  package func abbreviating(_ path: BytePath) -> BytePath {
    let (names, above) = (path.components, home.components)
    guard !above.isEmpty, names.starts(with: above) else { return path }
    return names.dropFirst(above.count).reduce("~") { $0.appending($1) }
  }
}
