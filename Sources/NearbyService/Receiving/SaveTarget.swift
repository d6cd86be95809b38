import Nearby
import NearbySystem
import NearbyTransfer

/// Where accepted files go: a folder, or a sink.
struct SaveTarget: Sendable {
  let kind: IntakeTarget
  /// Tells this folder from any other of the same device, also after a restart, and discloses nothing of it.
  private(set) var tag: [UInt8]?

  private var groupsBySender: Bool = false

  var inbox: Inbox? { if case .inbox(let inbox) = kind { inbox } else { nil } }

  init(sink: @escaping IncomingTransfer.Sink) { kind = .sink(sink) }

  /// Opens the folder, creating it where that is allowed.
  init(folder: LocalPath, of device: LocalDevice, options: Receiver.Options) async throws {
    var settings = options.inbox
    settings.protectedPaths += device.privateFolders
    let inbox = try await Inbox(folder, options: settings)
    (kind, groupsBySender) = (.inbox(inbox), options.groupsBySender)
    tag = try device.identity.tag(for: inbox.location.bytes + [0, options.groupsBySender ? 1 : 0])
  }

  /// The folder below it in which that sender's things are kept apart, if they are.
  func folder(for sender: RemoteDevice) throws -> RelativePath? {
    groupsBySender ? try RelativePath(Self.folderName(for: sender)) : nil
  }

  /// `Anna (3f2a9c01)`. The sender chose the name, so it is made into one plain, visible file name.
  static func folderName(for sender: RemoteDevice) -> String {
    var name = ""
    for scalar in sender.name.unicodeScalars where name.utf8.count < Peer.nameBytes {
      let isHidden = name.isEmpty && (scalar == "." || scalar == "-")
      let isInvisible = [.control, .format, .lineSeparator, .paragraphSeparator].contains(
        scalar.properties.generalCategory)
      name.unicodeScalars.append(
        isHidden || isInvisible || "/\\:*?\"<>|".unicodeScalars.contains(scalar) ? "_" : scalar)
    }
    return "\(name) (\(sender.tag))"
  }
}

extension LocalDevice {
  /// What no peer may read or change. A program with a key of its own must guard the commands' too.
  var privateFolders: [LocalPath] {
    Set([settingsFolder, SettingsFolder().path, SettingsFolder().stateFolder].compactMap { $0 })
      .map(LocalPath.init(raw:))
  }
}
