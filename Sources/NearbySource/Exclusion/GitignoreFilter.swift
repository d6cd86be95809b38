import NearbyFiles
import NearbySystem

/// What git ignores, as a walk goes down and up a tree. It blocks.
///
/// In a repository git itself answers. Where git would not go, the `.gitignore` files that the walk has
/// passed do, deepest first: outside any repository, behind a link, and in an ignored folder that the
/// user's patterns took back.
struct GitignoreFilter {
  private struct Position {
    let repository: GitRepository
    /// From the repository's top, for which it is empty.
    let path: [UInt8]
    /// How many levels lie outside any repository.
    var outerLevels: Int = 0

    subscript(name: FileName) -> Position {
      let child = BytePath(path).appending(name.raw).bytes
      return Position(repository: repository, path: child, outerLevels: outerLevels)
    }
  }

  private struct Level {
    let rules: ExclusionRules?
    /// Where, in the path of an entry, the part below this folder starts.
    let start: Int
    let position: Position?
  }

  /// The warnings of the repositories that the walk has left.
  private var pastWarnings: [String] = []
  /// The repositories in which top-level paths lie, by their tops.
  private let repositories: [BytePath: GitRepository]
  private var levels: [Level] = []
  private let ruleFiles: RuleFiles?

  /// Has git list what lies below the top-level `paths`, once for each repository.
  init(paths: [BytePath], noting ruleFiles: RuleFiles?) throws {
    self.ruleFiles = ruleFiles
    let places = paths.flatMap(Self.places).compactMap(GitRepository.locate)
    repositories = try Dictionary(grouping: places, by: \.top).mapValues {
      try GitRepository(top: $0[0].top, paths: $0.map(\.path), noting: ruleFiles)
    }
  }

  var warnings: [String] { pastWarnings + repositories.values.flatMap(\.warnings).sorted() }

  func ignores(topLevel path: BytePath) throws -> Bool {
    try Self.places(of: path).compactMap(position).contains { try $0.repository.ignores($0.path) }
  }

  /// Whether the entry `name` of the current folder, at `path` below the top-level one, is ignored.
  func ignores(_ name: FileName, at path: [UInt8], isFolder: Bool) throws -> Bool {
    let position = levels.last?.position?[name]
    if let position, position.repository.standing(of: position.path) == .tracked { return false }
    let verdict = levels.prefix(position?.outerLevels ?? levels.count).reversed().lazy
      .compactMap { $0.rules?.verdict(for: Array(path[$0.start...]), isFolder: isFolder) }.first
    return try verdict == true || position.map { try $0.repository.ignores($0.path) } == true
  }

  mutating func enter(_ folder: WalkedFolder, start: Int) throws {
    try ruleFiles?.note(folder.location.appending(".gitignore"), isOutside: false)
    // Git would only warn of a file that it cannot read, so this is read in a repository too.
    let rules = try folder.listing.contains(".gitignore") ? Self.rules(in: folder.handle) : nil
    var position = folder.isFollowed ? nil : levels.last?.position?[folder.name]
    if levels.isEmpty { position = self.position(of: try folder.location.resolved()) }
    if let known = position, try known.repository.ignores(known.path) { position = nil }
    if !levels.isEmpty, folder.listing.contains(".git"), GitRepository.isTop(folder.location),
      position.map({ $0.repository.listsContents(of: $0.path) }) != true
    {
      position = Position(
        repository: try GitRepository(top: folder.location.resolved(), noting: ruleFiles), path: [],
        outerLevels: position?.outerLevels ?? levels.count)
    }
    levels.append(Level(rules: rules, start: start, position: position))
  }

  mutating func leave() {
    if let position = levels.removeLast().position, position.path.isEmpty, !levels.isEmpty {
      pastWarnings += position.repository.warnings
    }
  }

  private func position(of place: BytePath) -> Position? {
    guard let (top, path) = GitRepository.locate(place), let repository = repositories[top] else {
      return nil
    }
    return Position(repository: repository, path: path)
  }

  /// Where a path leads and, if it is a link, where the link itself lies.
  private static func places(of path: BytePath) -> [BytePath] {
    guard let target = try? path.resolved() else { return [] }
    guard (try? Folder.current.status(of: path))?.kind == .link, let name = path.lastComponent,
      let folder = try? path.parent.resolved()
    else { return [target] }
    return [target, folder.appending(name)]
  }

  private static func rules(in folder: Folder) throws -> ExclusionRules? {
    guard try folder.status(of: ".gitignore")?.kind == .file else { return nil }
    let bytes = try folder.openFile(".gitignore").contents(limit: SourceLimits.ignoreFileBytes)
    return ExclusionRules(lines: TextFile(decoding: bytes).lines.map(\.bytes))
  }
}
