import Nearby
import NearbySystem

/// What to send: a fixed list of files, folders, bytes and streams, with an optional message.
///
/// Folders are walked once, here. A file that changes afterwards is reported as changed, and is not sent
/// half old and half new. Without streams in it, one source can serve several transfers at once.
public struct Source: Sendable {
  /// What to leave out of folders, and what to follow.
  public struct Options: Sendable {
    /// Patterns by gitignore's rules, relative to each folder that is sent. A top-level item is left
    /// out when its own name matches. They win over `.gitignore` files.
    public var exclusions: [String] {
      get { exclusionLines.map { String(decoding: $0, as: UTF8.self) } }
      set { exclusionLines = newValue.map { Array($0.utf8) } }
    }
    /// Whether the `.gitignore` files found in the folders are obeyed too.
    public var obeysGitignore: Bool = false
    /// Whether links inside folders are replaced by what they point to. A top-level link always is.
    public var followsLinks: Bool = false
    /// ``exclusions`` as bytes.
    package var exclusionLines: [[UInt8]] = []

    /// Options that send everything, links as links.
    public init() {}
  }

  /// What was left out though no rule excludes it, such as sockets and pipes, or is sent under another name.
  public let notices: [String]

  package internal(set) var manifest: Manifest
  package let text: String?

  /// Lists `items`. Two of one name are both sent, the later under a numbered name.
  ///
  /// - Throws: `NearbyError` with the code `unreadableSource` when a path does not exist, or
  ///   `limitExceeded` when there is too much. Anything else that cannot be read fails on its own, later.
  public init(_ items: [Item], options: Options = Options()) async throws {
    let texts = items.compactMap { if case .text(let text) = $0.kind { text } else { nil } }
    text = texts.isEmpty ? nil : texts.joined(separator: "\n")
    if let text, text.utf8.count > TransferLimits.textBytes {
      throw NearbyError(
        .limitExceeded, "the text is longer than \(TransferLimits.textBytes >> 10) KiB; send it as a file")
    }
    (manifest, notices) = try await withOwnThread(named: "nearby-walk") {
      var walker = TreeWalker(options: options)
      try walker.add(items)
      return (walker.manifest, walker.notices)
    }
  }

  /// Lists files and folders, as ``init(_:options:)`` does.
  public init(paths: [LocalPath], options: Options = Options()) async throws {
    try await self.init(paths.map(Item.path), options: options)
  }

  /// An offer of this source, under a new ID.
  package func makeOffer() -> Offer {
    var offer = manifest.totals
    offer.id = Offer().id
    offer.text = text
    return offer
  }
}
