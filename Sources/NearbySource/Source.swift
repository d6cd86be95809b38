public import NearbyFiles
import NearbySystem

/// What to send: a fixed list of files, folders, bytes and streams, with an optional message.
///
/// Folders are walked once, here. A file that changes afterwards is tried again a few times, and is never sent
/// half old and half new. Without streams in it, one source can serve several transfers at once.
public struct Source: Sendable {
  /// What to leave out of folders, and what to follow.
  public struct Options: Sendable {
    /// Patterns by gitignore's rules, relative to each folder that is sent. They win over what git ignores.
    ///
    /// One may also start with the folder's name, or with its path on this machine. A top-level item is
    /// left out, with a notice, when its own name or path matches, unless it is a folder and the pattern is
    /// one for its contents, such as `/*`. Within `.git`, only the patterns that
    /// name or match `.git` apply.
    public var exclusions: [String] {
      get { patternLists.flatMap(\.lines).map { String(decoding: $0, as: UTF8.self) } }
      set {
        patternLists = [
          PatternList(newValue.map { Array($0.utf8) }, from: .init("the exclusions", isDefault: false))
        ]
      }
    }
    /// Whether what git ignores is left out too.
    ///
    /// In a repository, `git` is run, and what `git ls-files -co --exclude-standard` lists is sent, with
    /// `.git` and empty folders. Elsewhere the `.gitignore` files found in the folders are obeyed.
    public var obeysGitignore: Bool = false
    /// Whether links inside folders are replaced by what they point to. A top-level link always is.
    public var followsLinks: Bool = false
    /// Whether hard links, `user.*` attributes, ACLs and whole modes are listed too. Each offer of such a source asks
    /// for ``Offer/Features/archive``.
    public var isArchive: Bool = false
    /// Whether the files are to be deleted once they have arrived. Their hard links and `user.*` attributes then go
    /// with them, and each offer has the feature `move`.
    public var isMove: Bool = false
    /// Files that hold this device's keys, such as its stored identity.
    ///
    /// A file in a folder that has the contents of one is left out, with a notice. A top-level one is sent.
    /// The default is the keys of the commands.
    public var keyFiles: [LocalPath] = SettingsFolder().keyFiles.map(LocalPath.init(raw:))
    /// A file that remembers the disks that have been listed, and the links to folders that have been followed.
    ///
    /// A folder whose disk or link target has gone since then fails, so that a mirror leaves its copy alone. Without
    /// the file, that holds only within one watch or share.
    public var diskFile: LocalPath?
    /// Whether the disks and link targets that are missing now are forgotten.
    public var forgetsMissingDisks: Bool = false
    /// Whether missing disks are listed as they are, since the source is for no mirror.
    package var onlyLearnsDisks: Bool = false
    /// ``exclusions``, by where they were given.
    package var patternLists: [PatternList] = []
    /// In a share: the patterns of what the fetcher does not want.
    var fetchExclusions: [[UInt8]] = []
    /// Whether ``obeysGitignore`` is a standing setting, and was not chosen for this source.
    package var isGitignoreDefault: Bool = false
    /// Whether each listing reads the files of rules anew, and holds to later changes in them.
    var followsRules: Bool = false
    /// Whether most files will not be announced, so that their ACLs are best looked up only if they are.
    package var expectsFewChanges: Bool = false
    /// Learns the top-level names, as soon as the listing has turned out to be a long one.
    package var onLongListing: (@Sendable ([FileName]) -> Void)?
    /// The files that one such listing has gone by.
    var ruleFiles: RuleFiles?
    /// How many paths the user has named, where only a part of them is listed. A pattern then need not match.
    var namedPathCount: Int?
    /// In place of ``diskFile``, for listings that follow each other.
    var knownDisks: KnownDisks?
    /// Those who have to know of each folder before it is listed whole, and of each link before it is followed.
    var watcher: (log: ChangeLog, lookout: Lookout)?
    /// Larger files are passed over without a word. A mirror of such a listing removes nothing.
    var largestFile: UInt64?
    /// Folders that are passed over without a word, by the paths on which a walk meets them.
    var leftOut: Set<BytePath> = []

    /// Options that send everything, links as links.
    public init() {}
  }

  /// What the user may not expect: that a socket or a top-level path is left out, say, or a name changed.
  public let notices: [String]
  /// What was left out, by cause.
  package let omissions: [Omission]

  package internal(set) var manifest: Manifest
  package let text: String?
  /// What it was listed with. A mirror asks the exclusions about names that only the receiver has.
  package let options: Options
  /// For parts of a share: the rules of the folder that holds a top-level entry. It blocks.
  var filterAround: (@Sendable (FileName) throws -> ExclusionFilter)?
  /// False when all that the items' selections chose is excluded.
  let holdsChoice: Bool

  /// Lists `items`. Two of one name are both sent, the later under a numbered name. Of the contents of several
  /// folders, though, folders of one name are merged, and equal files are sent once.
  ///
  /// - Throws: `NearbyError` with the code `unreadableSource` when a path does not exist or git cannot say
  ///   what it ignores, or `limitExceeded` when there is too much. Anything else that cannot be read fails on
  ///   its own, later.
  public init(_ items: [Item], options: Options = Options()) async throws {
    let texts = items.compactMap { if case .text(let text) = $0.kind { text } else { nil } }
    let text = texts.isEmpty ? nil : texts.joined(separator: "\n")
    if let text, text.utf8.count > FileLimits.textBytes {
      throw NearbyError(
        .limitExceeded, "the text is longer than \(FileLimits.textBytes >> 10) KiB; send it as a file")
    }
    self = try await withOwnThread(named: "nearby-walk") {
      try await withWorkerPool(named: "nearby-walk", upTo: SourceLimits.readingThreads) { workers in
        try await Source(text: text) {
          while true {
            let walker = try options.withCurrentRules {
              try TreeWalker(walking: items, options: $0, on: workers)
            }
            // A key that was made meanwhile, as on a first run, may have been listed.
            if walker.knewAllKeys { return walker }
          }
        }
      }
    }
  }

  /// Lists files and folders, as ``init(_:options:)`` does.
  public init(paths: [LocalPath], options: Options = Options()) async throws {
    try await self.init(paths.map(Item.path), options: options)
  }

  /// Holds what `list` walks. That is called again if the rules change while the source is in use. It blocks.
  init(text: String? = nil, listedBy list: @escaping @Sendable () throws -> TreeWalker) async throws {
    var walker = try list()
    while walker.disks?.finish() == false { walker = try list() }
    try await walker.finish()
    (manifest, options, self.text) = (walker.manifest, walker.options, text)
    (notices, omissions, holdsChoice) = (walker.notices, walker.omissions, walker.metChoice)
    manifest.lateExclusions = LateExclusions(after: walker, listAgain: list)
  }

  private init() {
    (manifest, options, text, notices, omissions, holdsChoice) = (Manifest(), Options(), nil, [], [], true)
  }

  package static var empty: Source { Source() }

  /// Throws `unreadableSource` when nothing remains, because all the paths that were named are left out.
  package func checkSomethingRemains() throws {
    guard manifest.indices.isEmpty, let omission = omissions.first(where: { $0.named != nil }) else { return }
    throw NearbyError(.unreadableSource, "nothing remains to be sent: \(omission)")
  }

  /// An offer of this source, under a new ID.
  package func makeOffer() -> Offer {
    var offer = manifest.totals
    offer.id = Offer().id
    offer.text = text
    return offer
  }
}
