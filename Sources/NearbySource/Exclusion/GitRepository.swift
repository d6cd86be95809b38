import NearbyFiles
import NearbySystem

/// What git says of the paths in one working tree. They are given from its top. It blocks.
final class GitRepository {
  enum Standing { case tracked, untracked }

  /// What `git ls-files -co --exclude-standard` lists, and the folders on the way there.
  private var listed: [[UInt8]: Standing] = [:]
  private var listedFolders: Set<[UInt8]> = []
  private var listingComplaints: [UInt8] = []
  private var checker: Coprocess?
  private let top: BytePath

  /// Lists what lies at or below `paths`, or with none the whole tree. `top` has no links in it.
  init(top: BytePath, paths: [[UInt8]] = [], noting ruleFiles: RuleFiles?) throws {
    self.top = top
    let limited = paths.count > SourceLimits.gitPaths || paths.contains([]) ? [] : paths
    let git = try start(["--literal-pathspecs", "ls-files", "-zcot", "--exclude-standard", "--"], limited)
    while let field = try? git.readField() {
      // A tag and a space come first, and a repository within this one ends with a slash.
      let path = field.dropFirst(2).dropLast(field.last == BytePath.separator ? 1 : 0)
      note(path, as: field.first == UInt8(ascii: "?") ? .untracked : .tracked)
    }
    try Task.checkCancellation()
    guard (try? git.succeeded()) == true else { throw failure(of: git) }
    listingComplaints = git.complaints
    guard ruleFiles != nil || !listingComplaints.isEmpty else { return }
    for file in try ignoreFiles(above: paths) {
      try ruleFiles?.note(file, isOutside: true)
      // Git only warns of a file that it cannot read, and lists what that was to keep back.
      do {
        _ = try Folder.current.openFile(file, followingLink: true)
      } catch {
        if error.code == .accessDenied {
          throw failure("cannot read '\(file)': \(error)", advice: "mend that")
        }
      }
    }
  }

  /// Whether `folder` is the top of a working tree: its `.git` is a file, or has all that git looks for.
  static func isTop(_ folder: BytePath) -> Bool {
    func kind(_ path: BytePath) -> FileStatus.Kind? {
      try? Folder.current.status(of: folder.appending(path), followingLink: true)?.kind
    }
    return kind(".git") == .file || [".git/HEAD", ".git/objects", ".git/refs"].allSatisfy { kind($0) != nil }
  }

  /// The working tree in which a path without links lies. Like git, it looks within one file system.
  static func locate(_ place: BytePath) -> (top: BytePath, path: [UInt8])? {
    func device(_ path: BytePath) -> UInt64? { try? Folder.current.status(of: path)?.identity.device }
    var top = place
    while !isTop(top) {
      guard top != top.parent, top.lastComponent != ".git" else { return nil }
      guard top == place || device(top) == device(top.parent) else { return nil }
      top = top.parent
    }
    return (top, Array(place.bytes.dropFirst(top.bytes.count).drop { $0 == BytePath.separator }))
  }

  /// What git warned of, such as an ignore file that it cannot read.
  var warnings: [String] {
    let lines = Self.lines(listingComplaints + (checker?.complaints ?? []))
    return Set(lines).sorted().map { "git says of '\(top)': \($0)" }
  }

  /// Nil for what git does not list: the ignored, but also empty folders, pipes and files yet to come.
  func standing(of path: [UInt8]) -> Standing? { listed[path] }

  /// Whether git went into this folder, and so does not take it for another repository.
  func listsContents(of path: [UInt8]) -> Bool { listedFolders.contains(path) }

  /// Whether the ignore files match a path, which need not exist.
  func ignores(_ path: [UInt8]) throws -> Bool {
    guard listed[path] == nil, !path.isEmpty else { return false }
    // With the index, each answer would take as long as the index is.
    let git = try checker ?? start(["check-ignore", "-zvn", "--no-index", "--stdin"])
    checker = git
    // The dot keeps a name that starts with a colon from being read as an instruction.
    try? git.write(field: Array("./".utf8) + path)
    // The answer is the ignore file, the line in it, the pattern, and the path again.
    let answer = (0..<4).compactMap { _ in try? git.readField() }
    try Task.checkCancellation()
    guard answer.count == 4 else { throw failure(of: git) }
    return !answer[2].isEmpty && answer[2].first != UInt8(ascii: "!")
  }

  /// The files, beside the `.gitignore`s at and below `paths`, that git reads if they exist.
  private func ignoreFiles(above paths: [[UInt8]]) throws -> Set<BytePath> {
    let named = try start(["config", "-z", "--path", "core.excludesFile"]).readField().map(BytePath.init)
    var files = Set([
      named.map { Self.path($0, from: top) } ?? SettingsFolder().configHome.appending("git/ignore")
    ])
    files.insert(Self.commonFolder(of: top).appending("info/exclude"))
    for path in paths {
      var folder = top
      for name in BytePath(path).components {
        files.insert(folder.appending(".gitignore"))
        folder = folder.appending(name)
      }
    }
    return files
  }

  /// Where a repository keeps what its working trees share, by gitrepository-layout(5).
  private static func commonFolder(of top: BytePath) -> BytePath {
    func follow(_ file: BytePath, after prefix: String) -> BytePath? {
      guard
        let contents = try? Folder.current.openFile(file, followingLink: true).contents(
          limit: SourceLimits.ignoreFileBytes),
        let line = TextFile(decoding: contents).lines.first
      else { return nil }
      return path(BytePath(line.bytes.dropFirst(prefix.utf8.count)), from: file.parent)
    }
    let own = follow(top.appending(".git"), after: "gitdir: ") ?? top.appending(".git")
    return follow(own.appending("commondir"), after: "") ?? own
  }

  private static func path(_ path: BytePath, from folder: BytePath) -> BytePath {
    path.isAbsolute ? path : folder.appending(path)
  }

  private func note(_ path: ArraySlice<UInt8>, as standing: Standing) {
    var path = path
    while listed[Array(path)] != .tracked, listed.updateValue(standing, forKey: Array(path)) != standing,
      let slash = path.lastIndex(of: BytePath.separator)
    {
      path = path[..<slash]
      listedFolders.insert(Array(path))
    }
  }

  /// The repository may be a stranger's, so its config gets no way to run a command or to name another
  /// tree: no monitor, no hooks, and no fetch of what a partial clone lacks. Of the variables that a hook
  /// or an alias passes on, only those that choose the user's config are kept.
  private func start(_ words: [String], _ paths: [[UInt8]] = []) throws -> Coprocess {
    let guards = ["--work-tree=.", "-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"]
    let arguments = ["git", "-C", top].map(\.bytes) + (guards + words).map { Array($0.utf8) } + paths
    let variables: [String: BytePath] = [
      "GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_FLUSH": "1",
      "GIT_CEILING_DIRECTORIES": top.parent,
    ]
    var git = ChildProcess(arguments, variables: variables.mapValues(\.bytes), output: .discarded)
    git.inherits = { !$0.hasPrefix("GIT_") || $0.hasPrefix("GIT_CONFIG") }
    do {
      return try Coprocess(git)
    } catch {
      throw failure("it cannot be run: \(error)", advice: "install it")
    }
  }

  private func failure(of git: Coprocess) -> NearbyError {
    let lines = Self.lines(git.complaints)
    return failure(lines.isEmpty ? "it stopped" : lines.joined(separator: " "), advice: "mend that")
  }

  private func failure(_ reason: String, advice: String) -> NearbyError {
    NearbyError(
      .unreadableSource,
      "git cannot say what '\(top)' ignores (\(reason)); \(advice), or name what to exclude in its place")
  }

  private static func lines(_ text: [UInt8]) -> [String] {
    text.split(separator: UInt8(ascii: "\n")).map { BytePath($0.drop { $0 <= 32 }).description }
  }
}
