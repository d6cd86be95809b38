import NearbyFiles
import NearbySystem

/// A folder that a walk has opened and listed.
struct WalkedFolder {
  let name: FileName
  /// Where it lies on this machine.
  let location: BytePath
  let handle: Folder
  let listing: [BytePath]
  let isFollowed: Bool
  /// All that it holds, if that has been looked at already.
  var children: [FolderReading.Child]?
}

/// The rules in force as a walk goes down and up a tree: the user's patterns, then what git ignores.
///
/// It answers for any name in the current folder, whether or not something has that name.
struct ExclusionFilter {
  private(set) var patterns: UserPatterns
  private(set) var gitignore: GitignoreFilter?
  /// Whether the user has named just one path.
  private let isAlone: Bool
  /// The current folder below the top-level one, with a slash after each name.
  private var path: [UInt8] = []
  /// For each folder on the way, the length of `path` before it, and whether it is `.git` or in there.
  private var levels: [(start: Int, isInGit: Bool)] = []
  /// A fetcher's patterns, and how many levels lie outside the folder that they count from.
  private var unwanted: (patterns: FetchExclusions, depth: Int)?

  /// `paths` are the top-level ones.
  init(options: Source.Options, paths: [BytePath]) throws {
    patterns = UserPatterns(options.patternLists)
    gitignore = options.obeysGitignore ? try GitignoreFilter(paths: paths, noting: options.ruleFiles) : nil
    isAlone = (options.namedPathCount ?? paths.count) == 1
  }

  private var isInGit: Bool { levels.last?.isInGit ?? false }

  /// Why a top-level path is left out, if it is.
  mutating func exclusion(ofTopLevel path: BytePath, named name: FileName, isFolder: Bool) throws -> Omission
    .Cause?
  {
    if let verdict = patterns.verdict(forTopLevel: path, named: name, isFolder: isFolder, isAlone: isAlone) {
      return verdict.excludes ? .patterns(verdict.list) : nil
    }
    if try gitignore?.ignores(topLevel: path) == true { return .git }
    if !isFolder || !isAlone { try patterns.checkIntent(for: name.bytes, isFolder: isFolder) }
    return nil
  }

  /// Also leaves out what a fetcher does not want within `path` of a share, which lies in the current folder.
  func narrowed(by patterns: FetchExclusions?, within path: RelativePath) -> ExclusionFilter {
    var filter = self
    filter.unwanted = patterns.map { ($0, levels.count) }
    filter.unwanted?.patterns.enter(path)
    return filter
  }

  /// Why a name in the current folder is left out, if it is. Outside any folder, none is.
  mutating func exclusion(of name: FileName, isFolder: Bool) throws -> Omission.Cause? {
    if let cause = try ownExclusion(of: name, isFolder: isFolder) { return cause }
    guard let depth = unwanted?.depth, levels.count > depth else { return nil }
    let within = path[(levels.count > depth + 1 ? levels[depth + 1].start : path.count)...] + name.bytes
    let isInGit = isInGit
    return unwanted?.patterns.exclusion(of: Array(within), isFolder: isFolder, isInGit: isInGit)
  }

  private mutating func ownExclusion(of name: FileName, isFolder: Bool) throws -> Omission.Cause? {
    guard !levels.isEmpty, !patterns.isEmpty || gitignore != nil else { return nil }
    let path = path + name.bytes
    if let verdict = patterns.verdict(for: path, isFolder: isFolder, isInGit: isInGit) {
      return verdict.excludes ? .patterns(verdict.list) : nil
    }
    guard !isInGit else { return nil }
    if name.raw != ".git", try gitignore?.ignores(name, at: path, isFolder: isFolder) == true { return .git }
    try patterns.checkIntent(for: path, isFolder: isFolder)
    return nil
  }

  mutating func excludes(_ name: FileName, isFolder: Bool) throws -> Bool {
    try exclusion(of: name, isFolder: isFolder) != nil
  }

  /// Goes into a folder. A top-level folder's name is no part of the paths within it.
  mutating func enter(_ folder: WalkedFolder) throws {
    let isInGit = isInGit || folder.name.raw == ".git"
    let step = levels.isEmpty ? [] : folder.name.bytes + [BytePath.separator]
    if !isInGit { try gitignore?.enter(folder, start: path.count + step.count) }
    if levels.isEmpty { patterns.enter(topLevel: folder.location, named: folder.name) }
    levels.append((path.count, isInGit))
    path += step
  }

  mutating func leave() {
    let level = levels.removeLast()
    path.removeSubrange(level.start...)
    if !level.isInGit { gitignore?.leave() }
  }
}
