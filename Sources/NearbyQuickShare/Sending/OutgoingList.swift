import Nearby
import NearbySystem
import NearbyTransfer

/// A source in Quick Share's terms. What a receiver would refuse the whole offer for is left out, with the reason.
struct OutgoingList: Sendable {
  private(set) var introduction: Introduction = Introduction()
  /// The manifest's index of each file of the introduction.
  private(set) var indices: [Int] = []
  private(set) var omissions: [(index: Int, reason: String)] = []

  var isEmpty: Bool { indices.isEmpty && introduction.texts.isEmpty }

  /// Lists everything, below `folder`. It blocks.
  ///
  /// - Throws: `limitExceeded` for more than one introduction holds.
  init(of transfer: ForeignSender, below folder: RelativePath?) async throws {
    if let text = transfer.offer.text {
      guard !text.isEmpty else {
        throw NearbyError(.unsupported, "Quick Share cannot carry an empty message")
      }
      // Some receivers take only the files of such an offer, and end as though they had everything.
      guard transfer.indices.isEmpty else {
        throw NearbyError(.unsupported, "Quick Share takes a message or files; send them one after the other")
      }
      let payload = PayloadHeader(kind: .bytes, size: UInt64(text.utf8.count))
      introduction.texts = [Introduction.Text(payload: payload, isAddress: Self.isAddress(text))]
    }
    for index in transfer.indices {
      try Task.checkCancellation()
      do {
        try await add(index, of: transfer, below: folder ?? .top)
      } catch let problem as SourceProblem {
        omissions.append((index, problem.description))
      }
      guard indices.count < QuickShareLimits.attachments else { throw Self.tooMany }
    }
    guard SharingFrame.introduction(introduction).encoded.count <= QuickShareLimits.messageBytes else {
      throw Self.tooMany
    }
  }

  /// Why Google's code would end the connection over this path, if it would.
  static func fault(in path: RelativePath) -> String? {
    guard String(validating: path.bytes, as: UTF8.self) != nil else {
      return "Quick Share takes only names in UTF-8"
    }
    if path.bytes.contains(where: ":\\".utf8.contains) {
      return "Quick Share takes no name with : or \\ in it"
    }
    let hasDots = path.components.dropLast().contains { folder in
      zip(folder.bytes, folder.bytes.dropFirst()).contains { $0 == UInt8(ascii: ".") && $1 == $0 }
    }
    return hasDots ? "Quick Share takes no folder with .. in its name" : nil
  }

  /// Whether a phone should offer to open it.
  static func isAddress(_ text: String) -> Bool {
    ["http://", "https://"].contains(where: text.lowercased().hasPrefix)
      && !text.trimmed.contains(where: \.isWhitespace)
  }

  private static var tooMany: NearbyError {
    NearbyError(
      .limitExceeded,
      "the list of files is too long for one Quick Share offer; send them in parts, or as an archive")
  }

  private mutating func add(_ index: Int, of transfer: ForeignSender, below folder: RelativePath) async throws
  {
    let manifest = transfer.manifest
    switch transfer.entry(at: index).kind {
    case .folder:
      let depth = manifest.entry(at: index).depth
      if index + 1 < manifest.indices.count, manifest.entry(at: index + 1).depth > depth { return }
      throw SourceProblem("Quick Share cannot carry an empty folder")
    case .link: throw SourceProblem("Quick Share has no links; --follow-links sends what they point to")
    case .unavailable(let reason): throw SourceProblem(reason)
    case .file: break
    }
    let path = folder.appending(manifest.path(at: index))
    if let fault = Self.fault(in: path) { throw SourceProblem(fault) }
    // Once it is offered, a file that cannot be read takes the whole transfer with it.
    while true {
      do {
        try await transfer.checkReadable(index)
        break
      } catch let problem as SourceProblem where problem == .changed {
        try await transfer.lookAgain(at: index)
      }
    }
    let entry = transfer.entry(at: index)
    guard entry.size > 0 else { throw SourceProblem("Quick Share cannot carry an empty file") }
    indices.append(index)
    introduction.files.append(
      PayloadHeader(
        kind: .file, size: entry.size, name: String(decoding: entry.name.bytes, as: UTF8.self),
        folder: String(decoding: RelativePath(components: path.components.dropLast()).bytes, as: UTF8.self),
        modifiedMilliseconds: entry.attributes.modified?.milliseconds))
  }
}
