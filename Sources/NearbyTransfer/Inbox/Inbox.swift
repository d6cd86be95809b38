import Nearby
import NearbySystem

/// A folder into which transfers are saved. Any number of transfers, and of processes on one machine,
/// can share one.
///
/// A final name always means a whole, verified file. No name from a peer leads outside the folder, no
/// link in it is followed, and nothing in it is removed or replaced unless that is asked for. Unfinished data
/// waits in the hidden folder `.nearby-partial`, which is gone when it is empty.
public final class Inbox: Sendable {
  /// What to do with a file whose name a different file has.
  public struct ConflictPolicy: Hashable, Sendable, CustomStringConvertible {
    /// The name of the member.
    public let description: String

    /// Keep both: the newcomer gets a counter, as in `a (2).txt`.
    public static let rename: ConflictPolicy = ConflictPolicy(description: "rename")
    /// Replace the old file, unless a running transfer has just saved it.
    public static let overwrite: ConflictPolicy = ConflictPolicy(description: "overwrite")
    /// Keep the old file, also in an update, and report the newcomer as skipped.
    public static let skip: ConflictPolicy = ConflictPolicy(description: "skip")
  }

  /// How to save.
  public struct Options: Sendable {
    /// What to do when a file's name is taken. Folders merge, and things of different kinds are both kept.
    public var conflictPolicy: ConflictPolicy = .rename
    /// Whether files are flushed to the disk before they are confirmed.
    public var flushes: Bool = true
    /// Whether missing parents of the folder are created too.
    public var createsParents: Bool = false
    /// Files and folders that no transfer may change, add to or compare with, such as the program's own settings.
    ///
    /// They need not exist, or lie in the inbox. The protection holds under other spellings, through links and
    /// through bind mounts, and covers the links that lead to them. An entry that would touch one fails.
    public var protectedPaths: [LocalPath] = []
    /// How long `.nearby-trash` keeps what a mirror or a backup has put there: 14 days.
    public var trashLifetime: Duration = InboxLimits.trashLifetime
    /// An SQLite file in which updates and mirrors keep stamps, so that they need not read unchanged files or
    /// receive moved ones. It is a cache that any number of inboxes can share. Without it, a mirror keeps every
    /// replaced file in the trash.
    public var stampFile: LocalPath?
    /// Whether each file whose stamps match gets an event. They cost as much as the rest of such a transfer.
    package var namesUnchangedFiles: Bool = true

    /// Options that keep everything, and flush it.
    public init() {}
  }

  /// The folder, as it was given.
  public let folder: LocalPath
  /// How this inbox saves.
  public let options: Options

  let writers: RunningWriters = RunningWriters()

  /// Opens `folder`, creating it if its parent exists.
  ///
  /// - Throws: `NearbyError` with the code `unwritableDestination`.
  public init(_ folder: LocalPath, options: Options = Options()) async throws {
    self.folder = folder
    self.options = options
    try await withOwnThread(named: "nearby-inbox") {
      do { try create(folder.raw) } catch { throw failure(error) }
      _ = try openRoot()
    }
  }

  /// Checks that the folder is still there and can be written to, as every transfer does when it starts.
  ///
  /// - Throws: `NearbyError` with the code `unwritableDestination`.
  public func checkWritable() async throws {
    try await withOwnThread(named: "nearby-inbox") { _ = try openRoot() }
  }

  /// Deletes unfinished data that has waited for 14 days, and says what is left. Every transfer deletes
  /// such data too. So it is with the trash, after ``Options/trashLifetime``.
  public func sweep() async throws -> Leftovers {
    try await withOwnThread(named: "nearby-inbox") {
      let root = try openRoot()
      Trash.expire(in: root, after: options.trashLifetime, now: .now)
      return Leftovers.sweep(root, now: .now).leftovers
    }
  }

  /// Opens the folder afresh, since it may have been moved, removed or mounted over meanwhile.
  func openRoot(forWriting: Bool = true) throws -> Folder {
    do {
      let root = try Folder.current.enterFolder(folder.raw, followingLink: true)
      if forWriting { try root.checkWritable() }
      return root
    } catch {
      throw failure(error)
    }
  }

  /// The error with which a fault of the file system ends a transfer.
  func failure(_ error: any Error, canResume: Bool = false) -> any Error {
    guard let fault = error as? SystemError else { return error }
    guard fault.code != .noSpace, fault.code != .quotaExceeded else {
      let advice = canResume ? "the same transfer resumes" : "send again"
      return self.error(.noSpace) { "no space left in \($0) (\(fault)); make room, and \(advice)" }
    }
    return self.error(.unwritableDestination) {
      "cannot write to \($0): \(fault); mend that or choose another folder"
    }
  }

  /// An error whose message names the folder here, and does not when it is told to the sender.
  func error(_ code: NearbyError.Code, _ message: (_ folder: String) -> String) -> NearbyError {
    NearbyError(
      code, message("'\(folder)'"), cause: WordsForPeer(description: message("the receiver's folder")))
  }

  private func create(_ path: BytePath) throws {
    if !options.createsParents, try Folder.current.status(of: path.parent, followingLink: true) == nil {
      throw SystemError("mkdirat", .notFound)
    }
    _ = try Folder.making(path, flushes: options.flushes)
  }
}
