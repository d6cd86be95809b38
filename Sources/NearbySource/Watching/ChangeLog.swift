import NearbyFiles
import NearbySystem

/// Collects which paths below some roots have changed, from the kernel's events. All but `wait` blocks.
final class ChangeLog: Sendable {
  /// A watched folder, by one of the paths that lead to it.
  private struct Place: Hashable {
    let root: BytePath
    let folder: BytePath
    let identity: FileStatus.Identity
    /// Set for the folder that holds a root, of which only this name matters.
    var rootName: BytePath?
  }

  private struct State {
    var places: [FolderEvents.Watch: Set<Place>] = [:]
    var changes: Changes = Changes()
    /// The roots below which some folder has no watch, and why.
    var unwatched: [BytePath: SystemError] = [:]
  }

  private let roots: [BytePath]
  private let obeysGitignore: Bool
  private let events: Result<FolderEvents, SystemError> = Result(catching: FolderEvents.init)
  private let state: Locked<State> = Locked(State())

  init(roots: [BytePath], obeysGitignore: Bool) {
    (self.roots, self.obeysGitignore) = (roots, obeysGitignore)
  }

  var unwatched: [BytePath: SystemError] { state.withLock { $0.unwatched } }

  func take() -> Changes { state.withLock { exchange(&$0.changes, with: Changes()) } }

  func noteAll() { state.withLock { $0.changes = Changes(allOf: roots) } }

  /// `location` is the path on which a walk of `root` meets something.
  func note(_ location: BytePath, below root: BytePath) {
    state.withLock { Self.note(location.components, below: root, isReplaced: true, in: &$0) }
  }

  /// Begins a walk of all of `root`. The folder around it is watched, since it may be a file, or be replaced.
  func watchAround(_ root: BytePath) {
    state.withLock { $0.unwatched[root] = nil }
    for path in Set([root, (try? root.resolved()) ?? root]) {
      guard let name = path.lastComponent, name != ".", name != "..",
        let around = try? Folder.current.status(of: path.parent, followingLink: true)
      else { continue }
      add(Place(root: root, folder: path.parent, identity: around.identity, rootName: name))
    }
  }

  /// Call it before the folder is listed, so that no change falls between the two.
  func watch(_ folder: BytePath, status: FileStatus, below root: BytePath) {
    add(Place(root: root, folder: folder, identity: status.identity))
  }

  /// Suspends until there is an event to collect, which may turn out not to matter.
  func wait() async throws {
    guard case .success(let events) = events else { return try await Promise<Void>().value }
    try await events.wait()
  }

  /// Takes in the queued events, and returns whether there were any.
  @discardableResult
  func collect() throws -> Bool {
    guard case .success(let events) = events else { return false }
    var (checked, pages): (Set<FolderEvents.Watch>, Int) = ([], 0)
    while pages < SourceLimits.eventPages, case let page = try events.take(), !page.isEmpty {
      pages += 1
      for event in page {
        switch event {
        case .lost: noteAll()
        case .ended(let watch): state.withLock { $0.places[watch] = nil }
        case .changed(let watch, let name, let isReplaced):
          if checked.insert(watch).inserted { dropMovedPlaces(of: watch, from: events) }
          guard let name else { continue }
          state.withLock { state in
            for place in state.places[watch] ?? [] {
              note(name, isReplaced: isReplaced, at: place, in: &state)
            }
          }
        }
      }
    }
    return pages > 0
  }

  private func add(_ place: Place) {
    do throws(SystemError) {
      let watch = try events.get().watch(place.folder)
      state.withLock { _ = $0.places[watch, default: []].insert(place) }
    } catch {
      // What has just gone has its own event, and a folder need not be readable to hold a root.
      guard ![.notFound, .notAFolder, .accessDenied].contains(error.code) else { return }
      state.withLock { $0.unwatched[place.root] = error }
    }
  }

  /// A watch follows its folder, also out of the tree. A walk of its new place will have added that.
  private func dropMovedPlaces(of watch: FolderEvents.Watch, from events: FolderEvents) {
    let moved = state.withLock { $0.places[watch] ?? [] }.filter { place in
      let found = try? Folder.current.status(of: place.folder, followingLink: true)
      return found?.identity != place.identity || found?.kind != .folder
    }
    guard !moved.isEmpty else { return }
    state.withLock { state in
      for place in moved { note(place.rootName, isReplaced: true, at: place, in: &state) }
      state.places[watch]?.subtract(moved)
      if state.places[watch]?.isEmpty == true { events.end(watch) }
    }
  }

  /// Without a name, it is the folder that is gone.
  private func note(_ name: BytePath?, isReplaced: Bool, at place: Place, in state: inout State) {
    if let rootName = place.rootName {
      if name == rootName { state.changes.add(Changes(allOf: [place.root])) }
      return
    }
    var path = place.folder.components
    if let name, !(obeysGitignore && name == ".gitignore") { path.append(name) }
    Self.note(path, below: place.root, isReplaced: isReplaced, in: &state)
  }

  private static func note(
    _ location: [BytePath], below root: BytePath, isReplaced: Bool, in state: inout State
  ) {
    let path = location.dropFirst(root.components.count)
    guard path.allSatisfy({ FileName.fault(in: $0.bytes) == nil }) else { return }
    state.changes.insert(path.map { FileName(checked: $0.bytes) }, below: root, isReplaced: isReplaced)
  }
}
