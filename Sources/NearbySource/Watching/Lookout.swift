import NearbyFiles
import NearbySystem

/// Looks, when asked, at what inotify says nothing of: mounts, what a root or a followed link leads to, and the files
/// of rules outside the roots. It blocks.
final class Lookout: Sendable {
  private struct Post {
    let root: BytePath
    /// Without links.
    let place: BytePath
    let fingerprint: UInt64?
  }

  private struct State {
    var mounts: MountTable = .current
    var posts: [BytePath: Post] = [:]
    var rules: RuleFiles.Looks = RuleFiles.Looks()
  }

  private let state: Locked<State> = Locked(State())

  /// Call it before what `location` leads to is listed.
  func post(at location: BytePath, below root: BytePath) {
    let post = Post(root: root, place: location.resolvedInPart, fingerprint: Self.fingerprint(of: location))
    state.withLock { $0.posts[location] = post }
  }

  func add(_ rules: RuleFiles.Looks) { state.withLock { $0.rules.add(rules) } }

  /// Notes in `log` what has changed since it was listed.
  func look(for log: ChangeLog) {
    let (earlier, mounts) = (state.withLock { $0 }, MountTable.current)
    state.withLock { $0.mounts = mounts }
    if mounts.differs(from: earlier.mounts, around: earlier.posts.values.lazy.map(\.place)) { log.noteAll() }
    if earlier.rules.areOutdated {
      state.withLock { $0.rules = RuleFiles.Looks() }
      log.noteAll()
    }
    for (location, post) in earlier.posts where Self.fingerprint(of: location) != post.fingerprint {
      // The listing that follows posts it again, if it is still there.
      state.withLock { $0.posts[location] = nil }
      log.note(location, below: post.root)
    }
  }

  private static func fingerprint(of location: BytePath) -> UInt64? {
    try? Folder.current.status(of: location, followingLink: true)?.fingerprint
  }
}
